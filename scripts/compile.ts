// Writes the single-file executable, by default to dist/livepty. Run it with Bun. A second argument
// names another program to compile in the same way.
import { readFileSync } from "node:fs";
import process from "node:process";

// Bun's own declarations would clash with Deno's in every file checked beside this one.
declare const Bun: { build(options: object): Promise<unknown> };
interface PluginBuilder {
  onLoad(options: { filter: RegExp }, load: (file: { path: string }) => { contents: string }): void;
}

const cliPath = `${import.meta.dirname}/../src/cli/main.ts`;
const [outfile = "dist/livepty", entry = cliPath] = process.argv.slice(2);

/** commander loads these for features that we do not use, which would add half to our start-up. */
const UNUSED_IMPORTS = /^import (\w+) from ('node:(?:child_process|fs|path)');/gm;

await Bun.build({
  // A Worker loads the PNG renderer by file name, from the directory of the code that starts it.
  entrypoints: [entry, `${import.meta.dirname}/../src/formats/png/rasterize_svg.ts`],
  naming: { entry: "[name].js" },
  // Otherwise the directory that it starts in could set its variables, and run code in it.
  compile: { outfile, autoloadDotenv: false, autoloadBunfig: false },
  format: "esm",
  bytecode: true,
  minify: true,
  // Each command loads only its own code.
  splitting: true,
  plugins: [{
    name: "lazy built-ins",
    setup(build: PluginBuilder): void {
      build.onLoad({ filter: /commander\/lib\/command\.js$/ }, ({ path }) => ({
        contents: readFileSync(path, "utf8")
          .replace(
            UNUSED_IMPORTS,
            "const $1 = new Proxy({}, { get: (_, name) => require($2)[name] });",
          ),
      }));
    },
  }],
});
