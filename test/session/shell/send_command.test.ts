import assert from "node:assert/strict";
import { test } from "node:test";
import { normalizeCommandLine } from "../../../src/session/shell/send_command.ts";

test("CRLF and CR between commands are line breaks", () => {
  for (
    const lines of [
      ["echo a", "echo b"],
      [`echo "it's" 'a"b' $'c\\'d' \\' # don't`, "echo b"],
      ["echo a \\", "b"],
    ]
  ) {
    for (const separator of ["\r\n", "\r"]) {
      assert.equal(normalizeCommandLine(lines.join(separator) + separator), lines.join("\n"));
    }
  }
});

test("a CR that is data is rejected", () => {
  for (
    const line of [
      "cat >file <<EOF\r\na\r\nEOF",
      "cat >file <<'EOF'\na\r\nEOF",
      "printf 'a\r\nb'",
      'echo "a\\"\rb"',
      "echo $'a\\'\rb'",
      'echo "$(echo "a\r\nb")"',
    ]
  ) {
    assert.throws(() => normalizeCommandLine(line), /^TypeError: .*carriage return/, line);
  }
});
