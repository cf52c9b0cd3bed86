//! `go test`, one command for each package and set of build tags. A subtest runs with the function around it.

use std::collections::{BTreeMap, BTreeSet};

use super::constraints;
use crate::checkout::Checkout;
use crate::paths;
use crate::runner::{FileTests, TestPlan, batches, below};

pub(super) fn commands(files: &[FileTests], checkout: &dyn Checkout, plan: &mut TestPlan) {
    let mut packages = BTreeMap::<_, BTreeSet<String>>::new();
    for FileTests { source, tests } in files {
        let module = checkout.manifests().folder_above(source.path, &["go.mod"]).unwrap_or_default();
        let tags = constraints::needed_tags(&checkout.text(source.path)).join(",");
        let names = tests.iter().map(|test| test.name.clone());
        packages.entry((module, below(module, paths::parent(source.path)), tags)).or_default().extend(names);
    }
    for ((module, package, tags), names) in packages {
        let package = if package.is_empty() { ".".to_owned() } else { format!("./{package}") };
        let tags = (!tags.is_empty()).then(|| format!("-tags={tags}"));
        for names in batches(names) {
            let filter = ["-run".to_owned(), format!("^({})$", names.join("|"))];
            plan.add(module, &["go", "test", &package], tags.iter().cloned().chain(filter));
        }
    }
}
