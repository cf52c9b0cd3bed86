// Downloads the binary and the addon at install time, unless a platform package brought them.

const { messageOf, say } = require("./environment.js");
const { binaryOnPath, vendoredFolder } = require("./locate.js");

if (!vendoredFolder()) {
  const { NoDownload, download } = require("./download.js");
  download().catch((error) => {
    say(`no binary was installed: ${messageOf(error)}`);
    // Installers show a script's output only when it fails. npx shows none even then, so there the launcher says why.
    const isNpx = process.env.npm_command === "exec";
    if (!(error instanceof NoDownload) && !isNpx && !binaryOnPath()) process.exitCode = 1;
  });
}
