// usage: node bodies.cjs FILE...   (in a folder that can import TypeScript 5)
// Prints [file, name, first line of the body] for each named function whose body has lines of its own.

const { readFileSync } = require("node:fs");
const { createRequire } = require("node:module");
const path = require("node:path");

const ts = createRequire(path.resolve("index.js"))("typescript");

for (const file of process.argv.slice(2)) {
  const source = ts.createSourceFile(file, readFileSync(file, "utf8"), ts.ScriptTarget.Latest, true);
  /** @param {number} offset */
  const lineOf = (offset) => source.getLineAndCharacterOfPosition(offset).line + 1;
  /** @param {any} node */
  const visit = (node) => {
    if (ts.isFunctionLike(node) && node.body?.statements?.length) {
      const given = node.name ?? (node.parent.initializer === node ? node.parent.name : undefined);
      const name = ts.isConstructorDeclaration(node) ? "constructor" : given?.getText();
      const line = lineOf(node.body.statements[0].getStart());
      if (name && line > lineOf(node.body.getStart())) console.log(JSON.stringify([file, name, line]));
    }
    ts.forEachChild(node, visit);
  };
  visit(source);
}
