// Downloads the binary and the addon at install time, unless a platform package brought them.

const { messageOf, say } = require("./environment.js");
const { binaryOnPath, vendoredFolder } = require("./locate.js");

if (!vendoredFolder()) {
  const { NoDownload, download } = require("./download.js");
  download().catch((error) => {
    say(`no binary was installed: ${messageOf(error)}`);
    // Installers show a script's output only when it fails.
    if (!(error instanceof NoDownload) && !binaryOnPath()) process.exitCode = 1;
  });
}
