CREATE TABLE girder_meta (key TEXT PRIMARY KEY, value) WITHOUT ROWID;
CREATE TABLE girder_state (
    file_id INTEGER PRIMARY KEY, extractor TEXT NOT NULL, links INTEGER NOT NULL, is_joined INTEGER NOT NULL,
    patterns INTEGER NOT NULL
);
CREATE TABLE files (
    id INTEGER PRIMARY KEY, path TEXT NOT NULL UNIQUE, language TEXT NOT NULL, size INTEGER NOT NULL,
    sha256 TEXT NOT NULL, lines INTEGER NOT NULL, is_test INTEGER NOT NULL, has_syntax_errors INTEGER NOT NULL
);
CREATE TABLE symbols (
    id INTEGER PRIMARY KEY, file_id INTEGER NOT NULL, parent_id INTEGER, name TEXT NOT NULL, qualified TEXT NOT NULL,
    kind TEXT NOT NULL, line INTEGER NOT NULL, first_line INTEGER NOT NULL, end_line INTEGER NOT NULL,
    name_byte INTEGER NOT NULL, start_byte INTEGER NOT NULL, end_byte INTEGER NOT NULL, signature TEXT NOT NULL,
    doc TEXT, is_exported INTEGER NOT NULL, is_test INTEGER NOT NULL
);
CREATE INDEX symbols_by_file ON symbols (file_id);
CREATE INDEX symbols_by_name ON symbols (name);
CREATE TABLE "references" (
    file_id INTEGER NOT NULL, position INTEGER NOT NULL, symbol_id INTEGER, kind TEXT NOT NULL, name TEXT NOT NULL,
    line INTEGER NOT NULL, start_byte INTEGER NOT NULL, certainty TEXT NOT NULL, PRIMARY KEY (file_id, position)
) WITHOUT ROWID;
CREATE TABLE edges (
    file_id INTEGER NOT NULL, position INTEGER NOT NULL, source_id INTEGER, target_file_id INTEGER NOT NULL,
    target_id INTEGER, kind TEXT NOT NULL, certainty TEXT NOT NULL
);
CREATE INDEX edges_by_file ON edges (file_id, position);
CREATE INDEX edges_by_target ON edges (target_id);
CREATE TABLE regions (
    file_id INTEGER NOT NULL, start_byte INTEGER NOT NULL, end_byte INTEGER NOT NULL, kind TEXT NOT NULL,
    PRIMARY KEY (file_id, start_byte, end_byte)
) WITHOUT ROWID;
CREATE TABLE patterns (
    file_id INTEGER NOT NULL, position INTEGER NOT NULL, pattern TEXT NOT NULL, symbol_id INTEGER,
    line INTEGER NOT NULL, start_byte INTEGER NOT NULL, fields TEXT NOT NULL, PRIMARY KEY (file_id, position)
) WITHOUT ROWID;
CREATE TABLE pattern_edges (
    file_id INTEGER NOT NULL, position INTEGER NOT NULL, target_file_id INTEGER NOT NULL, target_id INTEGER,
    certainty TEXT NOT NULL
);
CREATE INDEX pattern_edges_by_file ON pattern_edges (file_id, position);
CREATE TABLE complexity (
    symbol_id INTEGER PRIMARY KEY, file_id INTEGER NOT NULL, decisions INTEGER NOT NULL, loops INTEGER NOT NULL,
    nesting INTEGER NOT NULL, parameters INTEGER NOT NULL
);
CREATE INDEX complexity_by_file ON complexity (file_id);
CREATE TABLE analysis (
    symbol_id INTEGER PRIMARY KEY, uses INTEGER NOT NULL, callers INTEGER NOT NULL, callees INTEGER NOT NULL,
    test_files INTEGER NOT NULL
);
