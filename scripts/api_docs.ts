// `npm run docs:api`: writes docs/api.md from the JSDoc of every export. With `--check` it writes
// nothing, and fails if the page is stale.
import { execFileSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";
import process from "node:process";
import { pathToFileURL } from "node:url";

/** The part that is used of the output of `deno doc --json`. */
interface Module {
  module_doc?: JsDoc;
  symbols: { name: string; declarations: Declaration[] }[];
}
interface JsDoc {
  doc?: string;
  tags?: { kind: string; name?: string; doc?: string; tsType?: { repr: string } }[];
}
interface Declaration {
  kind?: string;
  declarationKind?: string;
  accessibility?: string;
  location: { filename: string; line: number; col: number };
  jsDoc?: JsDoc;
  def?: Partial<Record<"constructors" | "properties" | "methods", Declaration[]>>;
}
type Export = Module["symbols"][number];

const PAGE_PATH = "docs/api.md";
/** The root exports all of this entry too, but those symbols are described here. */
const PREFERRED_ENTRY = "./terminal";
/** It has node-pty's names, which collide with those of the other entries. */
const NODE_PTY_ENTRY = "./node-pty";

const manifest = JSON.parse(readFileSync("deno.json", "utf8"));
// The names of node-pty's API collide with ours, and it has its own page.
const { "./node-pty": _, ...paths }: Record<string, string> = manifest.exports;
// One entry at a time: given several, `deno doc` describes a shared symbol in only one of them.
const modules = Object.entries(paths).map(([entry, path]): [string, Module] => [
  entry,
  JSON.parse(runDeno(["doc", "--json", path])).nodes[pathToFileURL(path).href],
]).filter(([entry, module]) => entry !== NODE_PTY_ENTRY && listExports(module).length > 0);

/** The entry under which each symbol is described, by its name. */
const entryBySymbol = new Map<string, string>();
for (const [entry, module] of modules) {
  for (const { name } of listExports(module)) {
    if (entry === PREFERRED_ENTRY || !entryBySymbol.has(name)) entryBySymbol.set(name, entry);
  }
}

const page = runDeno(
  ["fmt", "--ext", "md", "-"],
  `# API

Every export, from its JSDoc, except those of [\`/node-pty\`](node-pty.md). \`npm run docs:api\` writes this page. The entry
\`${NODE_PTY_ENTRY}\` has [its own](node-pty.md).

${modules.map(([entry, module]) => formatEntry(entry, module)).join("\n\n")}`,
);
if (!process.argv.includes("--check")) writeFileSync(PAGE_PATH, page);
else if (readFileSync(PAGE_PATH, "utf8") !== page) {
  console.error(`${PAGE_PATH} is stale: run "npm run docs:api".`);
  process.exitCode = 1;
}

function formatEntry(entry: string, module: Module): string {
  const isType = ({ declarations: [{ kind }] }: Export): boolean =>
    kind === "interface" || kind === "typeAlias";
  const all = listExports(module).sort((a, b) =>
    +isType(a) - +isType(b) || a.name.localeCompare(b.name, "en")
  );
  const own = all.filter(({ name }) => entryBySymbol.get(name) === entry);
  const elsewhere = all.filter((symbol) => !own.includes(symbol) && !isType(symbol));
  const formatLinks = (symbols: Export[]): string =>
    symbols.map(({ name }) => formatLink(name)).join(", ");
  return [
    `## \`${manifest.name}${entry.slice(1)}\``,
    formatJsDoc(module.module_doc),
    formatLinks(own),
    elsewhere.length > 0 ? `It also exports ${formatLinks(elsewhere)}.` : "",
    ...own.map(formatSymbol),
  ].join("\n\n");
}

function formatSymbol({ name, declarations }: Export): string {
  const parts = filterDocumented(declarations).flatMap((declaration) => {
    const { constructors = [], properties = [], methods = [] } = declaration.def ?? {};
    const members = filterDocumented([...constructors, ...properties, ...methods])
      .sort((a, b) => a.location.line - b.location.line)
      .map((member) =>
        `- \`${readSignature(member)}\`\n\n${formatJsDoc(member.jsDoc)}`.replaceAll("\n", "\n  ")
      );
    return [
      formatCodeBlock(readSignature(declaration)),
      formatJsDoc(declaration.jsDoc),
      ...members,
    ];
  });
  if (parts.length === 0) throw new Error(`Found no JSDoc for ${name}.`);
  return [`### ${name}`, ...parts].join("\n\n");
}

function listExports({ symbols }: Module): Export[] {
  return symbols.map(({ name, declarations }) => ({
    name,
    declarations: declarations.filter(({ declarationKind }) => declarationKind === "export"),
  })).filter(({ declarations }) => declarations.length > 0);
}

/** Omits private members, and the implementation behind a function's overloads. */
function filterDocumented(declarations: Declaration[]): Declaration[] {
  return declarations.filter(({ jsDoc, accessibility }) => jsDoc && accessibility !== "private");
}

/** A declaration as it is written, on one line, up to its body. */
function readSignature({ kind, location: { filename, line, col } }: Declaration): string {
  const source = readFileSync(new URL(filename), "utf8").split("\n").slice(line).join("\n")
    .slice(col).replace(/\/\*[^]*?\*\/|^\s*\/\/.*/gm, "");
  let end = 0;
  for (let depth = 0; depth > 0 || source[end] !== ";"; end++) {
    const isBody = /^\{[\n}]/.test(source.slice(end, end + 2));
    const isValue = source.startsWith(" = ", end) && /^[\w ]+\??:/.test(source);
    if (depth === 0 && kind !== "typeAlias" && (isBody || isValue)) break;
    depth += +"([{".includes(source[end]) - +")]}".includes(source[end]);
  }
  const text = source.slice(0, end).replace(/^(export |override |async )+/, "").replace(/\s+/g, " ")
    .replace(/([(<]) /g, "$1").replace(/,? \)/g, ")").trim();
  return kind === "variable" ? `const ${text}` : text;
}

function formatJsDoc({ doc = "", tags = [] }: JsDoc = {}): string {
  const tagTexts = tags.map(({ kind, name, doc = "", tsType }) => {
    if (kind === "param") return `\`${name}\`: ${doc}`;
    if (kind === "return") return `Returns: ${doc}`;
    if (kind === "throws") return `Throws \`${tsType?.repr ?? "Error"}\`: ${doc}`;
    // The examples are checked where they are written.
    return kind === "example" ? doc.replace("```ts", "```ts ignore") : "";
  });
  return [doc, ...tagTexts].filter(Boolean).map((text) => text.trim()).join("\n\n")
    .replace(/\{@link(?:code)? ([\w.]+)\}/g, (_, name) => formatLink(name));
}

function formatLink(name: string): string {
  const [symbol] = name.split(".");
  const anchor = symbol.toLowerCase();
  // A class comes after the function of the same name, such as `transcript`.
  const repeat = anchor !== symbol && entryBySymbol.has(anchor) ? "-1" : "";
  return entryBySymbol.has(symbol) ? `[\`${name}\`](#${anchor}${repeat})` : `\`${name}\``;
}

function formatCodeBlock(text: string): string {
  return `\`\`\`ts ignore\n${text}\n\`\`\``;
}

function runDeno(args: string[], input?: string): string {
  return execFileSync("deno", args, { input, encoding: "utf8", maxBuffer: Infinity });
}
