import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "measurements/cases/"] },
  js.configs.recommended,
  {
    languageOptions: { globals: globals.node },
    rules: { eqeqeq: "error", "no-var": "error", "prefer-const": "error" },
  },
  { files: ["crates/girder/src/service/dashboard/*.js"], languageOptions: { globals: globals.browser } },
  { files: ["npm/**/*.js"], languageOptions: { sourceType: "commonjs" } },
];
