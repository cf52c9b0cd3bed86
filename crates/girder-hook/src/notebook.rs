//! A Jupyter notebook as one source text.

use serde_json::Value;

/// The code cells joined, and the line at which each cell of any type starts.
pub(crate) fn code(notebook: &str) -> Option<(String, Vec<u32>)> {
    let notebook: Value = serde_json::from_str(notebook.trim_start_matches('\u{feff}')).ok()?;
    let (mut lines, mut starts) = (Vec::new(), Vec::new());
    for cell in notebook["cells"].as_array()? {
        starts.push(lines.len() as u32 + 1);
        let source: String = match &cell["source"] {
            Value::Array(parts) => parts.iter().filter_map(Value::as_str).collect(),
            whole => whole.as_str().unwrap_or_default().to_owned(),
        };
        // Magics and shell escapes are the kernel's, and not the language's.
        if cell["cell_type"] == "code" && !source.starts_with("%%") {
            lines.extend(source.lines().map(|line| if line.starts_with(['%', '!']) { "" } else { line }.to_owned()));
        }
    }
    Some((lines.join("\n") + "\n", starts))
}
