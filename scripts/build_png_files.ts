// Part of `npm run build`: writes resvg's WebAssembly and the fonts into modules, which an npm
// package, a JSR package and a compiled executable can all contain. They are JavaScript, so that
// lib/ can import them too.
import { readFileSync, writeFileSync } from "node:fs";
import { gzipSync } from "node:zlib";

const readPackageFile = (path: string) =>
  readFileSync(new URL(`../node_modules/${path}`, import.meta.url));
const getFontPath = (name: string, file: string): string =>
  `@fontsource/${name}/files/${name}-${file}.woff2`;
const readLicense = (name: string): string =>
  `${name}:\n${readPackageFile(`@fontsource/${name}/LICENSE`)}`;

writeModule(
  "renderer",
  [
    "resvg-js: Mozilla Public License 2.0. Its source is at https://github.com/thx/resvg-js.",
    readLicense("dejavu-mono"),
  ],
  [
    "@resvg/resvg-wasm/index_bg.wasm",
    ...["400-normal", "700-normal", "400-italic", "700-italic"]
      .map((face) => getFontPath("dejavu-mono", `latin-${face}`)),
  ],
);
writeModule(
  "other_scripts",
  [readLicense("noto-emoji"), readLicense("unifont")],
  [getFontPath("noto-emoji", "emoji-400-normal"), getFontPath("unifont", "latin-400-normal")],
);

function writeModule(name: string, licenses: string[], paths: string[]): void {
  const files = paths.map((path) =>
    gzipSync(readPackageFile(path), { level: 9 }).toString("base64")
  );
  writeFileSync(
    new URL(`../src/formats/png/${name}.generated.js`, import.meta.url),
    `// deno-fmt-ignore-file
// Written by \`npm run build\`.
/*!
${licenses.join("\n\n")}
*/

/** Each file, gzipped and base64-encoded. */
export const files = ${JSON.stringify(files, null, 2)};
`,
  );
}
