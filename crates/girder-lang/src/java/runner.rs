//! Maven or Gradle, one command for each module.

use std::collections::BTreeMap;

use crate::paths;
use crate::runner::{Checkout, FileTests, SelectedTest, TestCommand};

pub(super) const BUILD_FILES: &[&str] = &["pom.xml", "build.gradle", "build.gradle.kts"];

pub(super) fn commands(tests: &[SelectedTest], checkout: &Checkout) -> Vec<TestCommand> {
    let mut modules = BTreeMap::<_, Vec<(String, &str)>>::new();
    for file in FileTests::group(tests) {
        let module =
            checkout.nearest(file.path, BUILD_FILES, |text| Some(text.contains("<project"))).unwrap_or(("", true));
        for &test in &file.definitions {
            let classes: Vec<&str> =
                file.lineage(test).iter().filter(|one| one.kind.is_type()).map(|one| one.name.as_str()).collect();
            // An abstract class's tests run in its subclasses, which may be called anything.
            let is_inherited = paths::file_name(file.path).starts_with("Abstract");
            modules
                .entry(module)
                .or_default()
                .push((if is_inherited { "*".to_owned() } else { classes.join("$") }, &test.name));
        }
    }
    let commands = modules.into_iter().map(|((folder, is_maven), tests)| {
        if is_maven {
            let names: Vec<String> = tests.iter().map(|(class, method)| format!("{class}#{method}")).collect();
            TestCommand::new(folder, &["mvn", "test"], [format!("-Dtest={}", names.join(","))])
        } else {
            TestCommand::new(
                folder,
                &["gradle", "test"],
                tests.iter().flat_map(|(class, method)| ["--tests".to_owned(), format!("{class}.{method}")]),
            )
        }
    });
    commands.collect()
}

#[cfg(test)]
mod tests {
    use crate::runner::commands_for;

    #[test]
    fn each_module_uses_its_own_build_tool() {
        let source = "class CartTest { @Test void adds() {} class Empty { @Test void isZero() {} } }";
        let files = [
            ("a/pom.xml", "<project/>"),
            ("a/CartTest.java", source),
            ("b/build.gradle", ""),
            ("b/CartTest.java", source),
        ];
        assert_eq!(
            commands_for(
                &files,
                &[
                    "a/CartTest.java::CartTest.adds",
                    "a/CartTest.java::CartTest.Empty.isZero",
                    "b/CartTest.java::CartTest.adds"
                ]
            ),
            ["a$ mvn test -Dtest=CartTest#adds,CartTest$Empty#isZero", "b$ gradle test --tests CartTest.adds"]
        );
    }
}
