use expect_test::expect;

use crate::fixture::{check, check_outline, check_references};

#[test]
fn outline_has_bound_functions_overloads_and_tests() {
    check_outline(
        "cart.test.tsx",
        r#"
/** Parses. */
export function parse(text: string): number;
export function parse(text: any) { return 1; }
export const Badge = memo(() => <b />);
class Cart {
  constructor(private size: number) {}
  total = () => 1;
}
const api = { load() {} };
describe("cart", () => {
  it("adds 1.5", () => {});
  it.each([1])("adds 1.5", () => {});
});
"#,
        expect![[r#"
            2 function parse~1 [1-2]
            3 function parse~2 [3-3]
            4 function Badge [4-4]
            5 class Cart [5-8]
            6 constructor Cart.constructor [6-6]
            6 field Cart.size [6-6]
            7 method Cart.total [7-7]
            9 constant api [9-9]
            9 method api.load [9-9]
            10 suite "cart" [10-13]
            11 test "cart"."adds 1.5"~1 [11-11] (test)
            12 test "cart"."adds 1.5"~2 [12-12] (test)
        "#]],
    );
}

#[test]
fn imports_follow_barrels_aliases_and_workspace_packages() {
    check(
        r#"
//- tsconfig.json
{ "compilerOptions": { /* aliases */ "paths": { "@/*": ["./src/*"], }, }, }
//- pricing/package.json
{ "name": "@shop/pricing", "exports": { "./tax": { "import": "./dist/vat.js" } } }
//- pricing/src/vat.ts
export function total() {}
//- src/colour/index.ts
export * from "./mix.js";
export { default as total } from "./mix";
//- src/colour/mix.ts
export const blend = () => {};
export default function sum() {}
//- src/main.tsx
import * as colour from "@/colour";
import { total } from "@shop/pricing/tax";
import { blend } from "paint";
colour.blend(); colour.total(); total(); blend();
"#,
        expect![[r#"
            src/main.tsx:4 blend -> src/colour/mix.ts blend
            src/main.tsx:4 total -> src/colour/mix.ts sum
            src/main.tsx:4 total -> pricing/src/vat.ts total
            src/main.tsx:4 blend external
        "#]],
    );
}

#[test]
fn commonjs_and_prototypes() {
    check(
        r#"
//- queue.js
function Queue() { this.items = []; }
Queue.prototype.push = function (item) { this.items.push(item); };
Queue.empty = () => new Queue();
module.exports = Queue;
//- util.js
function stamp() {}
module.exports = { frank: stamp };
//- main.js
const Queue = require("./queue");
const { frank } = require("./util");
Queue.empty().push(frank());
"#,
        expect![[r#"
            main.js:3 empty -> queue.js Queue.empty
            main.js:3 push -> queue.js Queue.push
            main.js:3 frank -> util.js stamp
            queue.js:2 push external
            queue.js:3 Queue -> queue.js Queue
        "#]],
    );
}

#[test]
fn types_pass_through_generics_promises_and_guards() {
    check(
        r#"
//- a.ts
class Job { run(): this { return this; } }
class Other { run() {} }
declare function isJob(value: unknown): value is Job;
async function load() { return [new Job()]; }
async function all(one: Job | Other, byName: Map<string, Job>) {
  (await load()).forEach((job) => job.run());
  for (const [, job] of byName) job.run().run();
  one.run();
  if (isJob(one)) one.run();
}
"#,
        expect![[r#"
            a.ts:4 Job -> a.ts Job
            a.ts:6 load -> a.ts load
            a.ts:6 forEach external
            a.ts:6 run -> a.ts Job.run
            a.ts:7 run -> a.ts Job.run
            a.ts:7 run -> a.ts Job.run
            a.ts:8 run ~> a.ts Job.run | a.ts Other.run
            a.ts:9 isJob -> a.ts isJob
            a.ts:9 run -> a.ts Job.run
        "#]],
    );
}

#[test]
fn interfaces_reach_classes_literals_and_assigned_methods() {
    check(
        r#"
//- a.ts
interface Player { play(): void }
interface Deck extends Player {}
class Tape implements Player { play() {} }
class Chess { play() {} }
const radio: Player = { play() {} };
function equip(any: Player) { any.play = () => {}; }
function start(player: Player, deck: Deck) {
  player.play();
  deck.play();
}
"#,
        expect![[r#"
            a.ts:8 play ~> a.ts Player.play | a.ts Tape.play | a.ts radio.play | a.ts equip.play
            a.ts:9 play ~> a.ts Player.play | a.ts equip.play
        "#]],
    );
}

#[test]
fn the_innermost_binding_wins() {
    check(
        r#"
//- render.js
export function render() {}
//- main.jsx
import { render } from "./render.js";
function hoisted() { render(); function render() {} }
function passed(render) { render(); }
render(<render />);
"#,
        expect![[r#"
            main.jsx:2 render -> main.jsx hoisted.render
            main.jsx:3 render ?> (calls a value)
            main.jsx:4 render -> render.js render
        "#]],
    );
}

#[test]
fn a_call_through_an_alias_uses_the_alias_too() {
    check_references(
        r#"
//- a.ts
function run() {}
export const start = run;
start();
"#,
        expect![[r#"
            a.ts:2 run -> a.ts run
            a.ts:3 start -> a.ts start
        "#]],
    );
}

#[test]
fn a_declared_type_reaches_a_callback_through_the_result() {
    check(
        r#"
//- a.ts
interface Maker<in out T, out U = T> { made: T }
declare function define<T>(setUp: (made: T) => void): Maker<T>;
class Job { run() {} }
const maker: Maker<Job> = define((job) => job.run());
"#,
        expect![[r#"
            a.ts:4 define -> a.ts define
            a.ts:4 run -> a.ts Job.run
        "#]],
    );
}

#[test]
fn call_signatures_need_no_semicolons() {
    check(
        r#"
//- a.ts
class Job { run() {} } type Advice = `use \`make\``
declare const make: {
  <A>(first: A): Array<A>
  /** Takes two. */
  <A>(first: A, second: A): Job
}
make(1, 2).run()
"#,
        expect![[r#"
    a.ts:7 make -> a.ts make
    a.ts:7 run -> a.ts Job.run
"#]],
    );
}

#[test]
fn an_alias_of_a_built_in_is_external() {
    check(
        r#"
//- a.ts
const define = Object.defineProperty;
define();
"#,
        expect![[r#"
a.ts:2 define external
"#]],
    );
}
