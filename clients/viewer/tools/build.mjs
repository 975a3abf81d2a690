// Bundles the viewer, and writes its files as the C++ source that the argument names.

import { writeFileSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { buildSync } from "esbuild";

const functionOf = {
  "index.html": "page",
  "viewer.js": "script",
  "viewer.css": "style",
  "icon.svg": "icon",
};

const credits = "Includes Protobuf-ES (Apache-2.0 and BSD-3-Clause), TWGL (MIT) and uPlot (MIT).";

const { outputFiles } = buildSync({
  absWorkingDir: fileURLToPath(new URL("..", import.meta.url)),
  entryPoints: {
    index: "src/app/index.html",
    viewer: "src/app/main.ts",
    icon: "src/app/icon.svg",
  },
  loader: { ".html": "copy", ".svg": "copy", ".glsl": "text" },
  banner: { js: `/* ${credits} */` },
  outdir: "/",
  bundle: true,
  minify: true,
  format: "esm",
  target: ["chrome110", "firefox115", "safari16"],
  write: false,
});

const definitions = outputFiles.map(({ path, text, contents }) => {
  if (text.includes(')file"')) throw new Error(`${path} would end its C++ string early`);
  const value = `{R"file(${text})file", ${contents.length}}`;
  return `std::string_view ${functionOf[path.slice(1)]}() { return ${value}; }`;
});

writeFileSync(
  process.argv[2],
  `// NOLINTBEGIN
#include "clients/viewer/embed/bundle.h"
namespace hordewire::viewer_bundle {
${definitions.join("\n")}
}
// NOLINTEND
`,
);
