//! Postings and search.

use girder_index::{Posting, split_words};
use girder_model::{Target, TypeKey};

use crate::project::{Project, files_with, id, refresh, with_word};

#[test]
fn words_follow_the_conventions_of_names() {
    let words = |text| split_words(text).join(" ");
    assert_eq!(words("parseHTTPHeader_v2"), "parse http header v2");
    assert_eq!(words("__init__ MAX_SIZE kebab-case"), "init max size kebab case");
    assert_eq!(words("getURLs userIDsOf IOStream utf8Decode"), "get urls user ids of io stream utf8 decode");
    assert_eq!(words("ÉcoleNormale 名前"), "école normale 名前");
}

#[test]
fn postings_lead_to_the_files_that_hold_them() {
    let project = Project::plain(&[
        ("cart.py", "class Cart:\n    def total(self): ...\nCart()\n"),
        ("big.py", "from cart import Cart\nclass Big(Cart): ...\n"),
        ("report.py", "def total(row):\n    row.total()\n"),
    ]);
    let snapshot = refresh(&project.open());
    let file = id(&snapshot, "cart.py");
    let cart = Target { file, key: snapshot.outline(file).unwrap().definitions[0].key };
    assert_eq!(files_with(&snapshot, Posting::Definition("total")), ["cart.py", "report.py"]);
    assert_eq!(files_with(&snapshot, Posting::UserOf(cart)), ["big.py", "cart.py"]);
    assert_eq!(files_with(&snapshot, Posting::UserOfFile(file)), ["big.py"]);
    assert_eq!(files_with(&snapshot, Posting::OpenSite("total")), ["report.py"]);
    assert_eq!(files_with(&snapshot, Posting::SubtypeOf(&TypeKey::Project(cart))), ["big.py"]);
    assert_eq!(files_with(&snapshot, Posting::Describes(&TypeKey::Project(cart))), ["cart.py"]);
}

#[test]
fn structural_types_are_found_by_their_methods() {
    let project = Project::plain(&[
        ("shape.go", "package p\ntype Shape interface { Area() int }\n"),
        ("square.go", "package p\ntype Square struct{}\nfunc (Square) Area() int { return 1 }\n"),
        ("word.go", "package p\ntype Word struct{}\nfunc (Word) Len() int { return 1 }\n"),
    ]);
    let snapshot = refresh(&project.open());
    let area = snapshot.types(id(&snapshot, "shape.go")).unwrap()[0].requires[0];
    assert_eq!(files_with(&snapshot, Posting::Requires(area)), ["shape.go"]);
    let having = files_with(&snapshot, Posting::HasMethod(area));
    assert!(having.contains(&"square.go") && !having.contains(&"word.go"), "{having:?}");
}

const MAIL: &str = r#"
class Mailer:
    def deliver(self):
        """Retries until the server accepts."""
        open_socket()
    def retryLater(self): ...
def idle(): ...
def unrelated(): ...
def other(): ...
"#;

#[test]
fn words_are_stemmed_and_credited_to_the_innermost_definition() {
    let project = Project::plain(&[("post/mail.py", MAIL)]);
    let snapshot = refresh(&project.open());
    let (deliver, later) = ("post/mail.py::Mailer.deliver", "post/mail.py::Mailer.retryLater");
    assert_eq!(with_word(&snapshot, "retry"), [format!("{deliver} Summary"), format!("{later} Name Signature")]);
    assert_eq!(with_word(&snapshot, "Sockets"), [format!("{deliver} Code")]);
}
