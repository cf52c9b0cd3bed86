//! Tests of text that is very large, very regular or very odd, in every language.

mod large;
mod odd_text;

/// Runs a test on the stack that extraction asks for.
fn on_big_stack(test: impl FnOnce() + Send) {
    std::thread::scope(|scope| {
        std::thread::Builder::new().stack_size(crate::STACK_BYTES).spawn_scoped(scope, test).unwrap();
    });
}

/// `count` copies of a text, with `@` standing for the number of each and `@@` for the next.
fn repeated(count: usize, text: &str) -> String {
    (0..count).map(|number| text.replace("@@", &(number + 1).to_string()).replace('@', &number.to_string())).collect()
}
