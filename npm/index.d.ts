/**
 * Opens the project whose root is this folder, taken literally. The first call indexes it.
 *
 * @throws {GirderError} `invalid_argument` for a folder that cannot be a root, or `addon_unavailable`.
 */
export function open(root: string | URL): Project;

/** Each method runs off the event loop, answers for the files now on disk, and rejects with a {@link GirderError}. */
export interface Project {
  /** The absolute path that every `file` is relative to. */
  readonly root: string;
  /** Reads definitions. A file or a large class gives its outline. */
  getSource(params: GetSourceParams): Promise<GetSourceResult>;
  /** Lists the places where a name is defined. */
  findDefinition(params: FindDefinitionParams): Promise<FindDefinitionResult>;
  /** Finds definitions by their words, or lines by text or a regular expression. */
  searchCode(params: SearchCodeParams): Promise<SearchCodeResult>;
  /** Lists callers, references, impact and other relations. */
  askCodebase(params: AskCodebaseParams): Promise<AskCodebaseResult>;
  /** Lists the tests that can reach some nodes, or else the git diff, likeliest first. */
  impactedTests(params?: ImpactedTestsParams): Promise<ImpactedTestsResult>;
  /** Lists the definitions that changed since a git ref. */
  reviewChanges(params?: ReviewChangesParams): Promise<ReviewChangesResult>;
  /** Gives a node's source, callers, callees, tests and impact at once; with no node, a map of the project. */
  orient(params?: OrientParams): Promise<OrientResult>;
}

export interface GirderError extends Error {
  code: ErrorCode;
}

export type ErrorCode =
  | "invalid_argument"
  | "not_found"
  | "ambiguous"
  | "outside_root"
  | "refused"
  | "git"
  | "io"
  | "not_ready"
  | "timeout"
  | "cancelled"
  | "internal"
  | "addon_unavailable";

/** A name, `Type.method`, `FILE::Type.method`, `FILE:LINE` or a file. Any `node` in a result is one. */
export type NodeName = string;

/** `must` is proved; `may` is an implementation of a known type; `unknown` only fits by name and shape. */
export type Certainty = "must" | "may" | "unknown" | "external";

export type Relation =
  | "callers"
  | "callees"
  | "references"
  | "impact"
  | "path"
  | "implementations"
  | "supertypes"
  | "imports"
  | "importers"
  | "unused";

export interface Paging {
  /** How many to list; 0 for all. */
  limit?: number;
  offset?: number;
}

export interface GetSourceParams extends Paging {
  nodes?: readonly NodeName[];
  /** What the code does, in place of `nodes`. */
  intent?: string;
  /** Adds the source of the likeliest tests. */
  include_tests?: boolean;
  /** Gives the full text from this line on, even of a file or a large class. */
  from_line?: number;
}

export interface FindDefinitionParams extends Paging {
  name: NodeName;
  kind?: "all" | "function" | "method" | "type" | "value" | "module" | "test" | "part";
}

export interface SearchCodeParams extends Paging {
  query: string;
  mode?: "symbols" | "text" | "regex";
  /** Match only in a `comment`, `doc_comment`, `string_literal` or `embedded` code. */
  regions?: readonly string[];
  /** A folder, a file or a glob. */
  path?: string;
  language?: string;
  exclude_tests?: boolean;
  /** Whether to rank by meaning too, once `girder embeddings` has chosen a model. */
  semantics?: "auto" | "off" | "required";
}

export interface AskCodebaseParams extends Paging {
  /** Plain words, in place of `relation` and `node`. */
  question?: string;
  relation?: Relation;
  node?: NodeName;
  /** Where a `path` ends. */
  to?: NodeName;
  /** How many steps to follow; 0 for all. */
  depth?: number;
  /** Only changes the text of an answer: a result always has each edge's `rule`. */
  explain?: boolean;
}

export interface ImpactedTestsParams extends Paging {
  nodes?: readonly NodeName[];
  /** The git ref to compare with when there are no `nodes`; `HEAD` by default. */
  since?: string;
  /** `observed` leaves out the tests that a run of `girder record` rules out; `all` by default. */
  scope?: "all" | "observed";
}

export interface ReviewChangesParams extends Paging {
  /** A git ref; `HEAD` by default. */
  since?: string;
  /** Adds the calls that no longer fit, each change's users and tests, and the impact. */
  full?: boolean;
}

export interface OrientParams extends Paging {
  nodes?: readonly NodeName[];
  /** What the code does, in place of `nodes`. */
  intent?: string;
  /** Levels of callers and callees. */
  depth?: number;
  detail?: "overview" | "context" | "full";
  /** Tokens for the whole answer. */
  budget?: number;
}

export interface Page {
  /** The length of the whole list. */
  total: number;
  offset: number;
}

export interface Noted {
  /** What could make the answer incomplete, such as a skipped file. */
  notes: string[];
}

/** How a node was chosen for an `intent`; absent otherwise. */
export interface Choice {
  confidence?: "high" | "medium" | "low";
  /** The best first, which is the one chosen. */
  candidates?: Definition[];
}

export interface Place {
  node: NodeName;
  /** Relative to the root, with `/`. */
  file: string;
  /** The line of the name, from 1. */
  line: number;
  kind: string;
}

export interface Definition extends Place {
  signature: string;
}

export interface Source extends Place {
  /** Null when no line is shown. */
  first_line: number | null;
  end_line: number;
  source: string;
  /** `source` holds numbered signatures in place of bodies. */
  outline: boolean;
  truncated: boolean;
  /** The definitions around it, outermost first. */
  enclosing: Definition[];
  /** A type's methods that are written apart from it. */
  methods: Definition[];
}

export interface Hit extends Definition {
  score: number;
  /** In the `symbols` mode: where it has the query's words. */
  why?: string;
  /** In the `text` and `regex` modes. */
  matches?: { line: number; text: string }[];
}

export interface Site {
  file: string;
  line: number;
  name: string;
  kind: string;
  certainty: Certainty;
  /** What decided the site. */
  rule: string;
  text: string;
}

export interface Item extends Place {
  certainty: Certainty;
  depth: number;
  /** The step before this one. */
  via?: Place;
  /** What decided the edge. */
  rule?: string;
  sites: Site[];
  /** For the neighbours of an `intent` in `orient`. */
  signature?: string;
  /** Why an `unused` definition may be used after all. */
  doubt?: string;
}

export interface Test extends Place {
  name: string;
  /** `observed` if a recorded run saw it run the code. */
  certainty: Certainty | "observed";
  /** The nodes that lead from the test to the change. */
  via: NodeName[];
}

export interface Use {
  node: NodeName;
  file: string;
  /** The line of the use. */
  line: number;
  certainty: Certainty;
}

export interface Change extends Place {
  change: "added" | "removed" | "modified" | "signature" | "renamed" | "moved";
  /** Its former name or place. */
  from?: Place;
  /** For what was renamed or moved: whether its code differs too. */
  edited?: boolean;
  /** What only came, went or moved with it. */
  members?: NodeName[];
  old_signature?: string;
  signature?: string;
  /** With `full`. */
  users?: Use[];
  /** What still uses a name that is gone. */
  dangling?: Use[];
  /** With `full`: the calls and overrides that a new signature leaves behind. */
  misfits?: Use[];
  /** With `full`: how surely some test reaches it. */
  tested?: "must" | "may" | "unknown" | "none";
}

export interface Overview extends Source, Noted {
  callers: Item[];
  callees: Item[];
  implementations: Item[];
  tests: Test[];
  impact: Item[];
  /** The whole length of each list; null where the search stopped early, which a `limit` prevents. */
  totals: Record<"callers" | "callees" | "implementations", number> & Record<"tests" | "impact", number | null>;
  /** Of a function or a test. */
  complexity: Record<"decisions" | "loops" | "nesting" | "parameters" | "lines", number> | null;
  /** Where there was no room for a type's or a file's outline. */
  members?: { name: string; kind: string; line: number }[];
}

/** Its page is of `definitions`. */
export interface ProjectMap extends Page {
  /** How many files are mapped, by language. */
  files: Record<string, number>;
  left_out: Partial<Record<"test" | "example" | "generated" | "vendored", number>>;
  /** `commands` gives what each command runs. */
  packages: { name: string | null; root: string | null; commands: Record<string, string> }[];
  mains: Place[];
  /** The most central first, as are `definitions`. */
  folders: { path: string; files: number }[];
  /** `users` counts the other files that use it, and `summary` is the start of its doc comment. */
  definitions: (Place & { users: number; summary: string })[];
}

export interface GetSourceResult extends Page, Choice, Noted {
  sources: Source[];
}

export interface FindDefinitionResult extends Page, Noted {
  definitions: Definition[];
}

export interface SearchCodeResult extends Page, Noted {
  hits: Hit[];
}

export interface AskCodebaseResult extends Page, Noted {
  relation: Relation;
  subject: Place | null;
  items: Item[];
  /** The names in this relation that are defined outside the project. */
  outside: string[];
}

export interface ImpactedTestsResult extends Page, Noted {
  tests: Test[];
  /** For a POSIX shell at the root. They run the whole selection, whatever the page. */
  commands: string[];
  /** How many more tests the scope `all` has. */
  left_out: number;
}

export interface ReviewChangesResult extends Page, Noted {
  base: string;
  changes: Change[];
  /** With `full`: the unchanged definitions that depend on the changes, and their files, the nearest first. */
  impact?: { certain: number; possible: number; files: string[] };
  /** Changed files that are not indexed source. */
  other_files: string[];
}

export interface OrientResult extends Choice, Partial<Noted> {
  nodes: Overview[];
  total: number;
  /** For no node or a folder, when `nodes` is empty. */
  map?: ProjectMap;
  /** The user's notes on these nodes, where memory is in use. */
  pinned?: { page: string; title: string; node: string; state: "same" | "changed" | "vanished" }[];
}
