import assert from "node:assert/strict";
import { test } from "node:test";
import { expect, launch } from "../../src/testing/mod.ts";
import { linuxOnly } from "../pty/processes.ts";
import { launchScript, launchSettled, SHORT_TIMEOUT } from "./support.ts";

const MENU = String.raw`printf '\e]2;Fruit\a\e[7mApple\e[m Banana\nApple pie\n> '; read`;

test("each assertion and its negation pass", async () => {
  await using app = await launchScript(MENU);
  const apple = app.getByText("Apple");
  await expect(apple).toBeVisible();
  await expect(apple).toHaveCount(2);
  await expect(apple).not.toHaveCount(1);
  await expect(apple.nth(0)).toHaveStyle({ inverse: true });
  await expect(apple.nth(-1)).not.toHaveStyle({ inverse: true });
  await expect(apple.nth(2)).not.toBeVisible();
  await expect(app.getByText(/A\w+/, { style: { inverse: false } })).toHaveCount(1);
  await expect(app.getByText("Banana", { region: { row: 1 } })).toHaveCount(0);
  await expect(app).toHaveTitle("Fruit");
  await expect(app).not.toHaveTitle(/^ruit/g);
  await expect(app).toHaveCursor({ row: 2, col: 2, visible: true });
  await expect(app).not.toHaveCursor({ row: 0 });
  await expect(app).not.toExit();
  assert.deepEqual(apple.all().map(({ position }) => position.row), [0, 1]);
  await expect(apple.all()[0]).toHaveStyle({ inverse: true });
  await app.press("Enter");
  await expect(app).toExit(0);
});

test("a failure says what was expected and what is there", async () => {
  await using app = await launchSettled(MENU);
  const [apple, banana, fig] = ["Apple", "Banana", "Fig"].map((text) => app.getByText(text));
  const cases = [
    [
      expect(fig).toBeVisible,
      /^Expected "Fig" to be visible within 50 ms\. It is not on the screen\.\nThe screen:\n {2}\| Apple Banana\n.*\nThe program waits for input\.\nEvery step is in .*html$/s,
    ],
    [expect(banana).not.toBeVisible, /once:\n {2}0: "Banana" at row 0, col 6/],
    [(o) => expect(banana).toHaveStyle({ bold: true }, o), /{"bold":true}.*in the style {}/s],
    [(o) => expect(apple).toHaveStyle({ inverse: true }, o), /only match.*2 times/],
    [(o) => expect(fig).not.toHaveStyle({ bold: true }, o), /not on the screen/],
    [(o) => expect(app).toHaveTitle("Veg", o), /It is "Fruit"/],
    [(o) => expect(app).toHaveCursor({ col: 9 }, o), /It is {"row":2,"col":2,/],
    [(o) => expect(app).toExit(0, o), /to exit with 0 within 50 ms/],
  ];
  for (const [assertion, message] of cases) {
    await assert.rejects(assertion(SHORT_TIMEOUT), {
      name: "ExpectError",
      code: "failed",
      message,
    });
  }
});

test("a negative assertion does not pass before the program has drawn", async () => {
  const late = [
    "sleep 0.3; echo Error; read",
    "read -t 0.5; echo Error; read",
    "echo Loading; sleep 0.3; echo Error; read",
  ];
  for (const text of late) {
    await using app = await launchScript(text);
    const passed = expect(app.getByText("Error")).not.toBeVisible();
    passed.catch(() => {});
    await app.waitFor("Error");
    await app.press("Enter");
    await assert.rejects(passed, /"Error" not to be visible/, text);
  }
  await using dead = await launchScript("kill -SEGV $$");
  await assert.rejects(
    expect(dead.getByText("Error")).not.toBeVisible(),
    /the program failed.*SIGSEGV/s,
  );
  await expect(dead).toExit("SIGSEGV");
});

const DEBOUNCES = [
  `printf '> '; read -sn1; read -sn1 -t 0.8; echo Error; read`,
  String.raw`exec node -e 'process.stdout.write("> ");
    process.stdin.setRawMode(true).on("data", (key) =>
      key == "\r" ? process.exit() : setTimeout(() => console.log("Error"), 800));'`,
];

test("a negative assertion waits for a debounce", linuxOnly, async () => {
  for (const text of DEBOUNCES) {
    await using app = await launchSettled(text);
    await app.type("a");
    const result = expect(app.getByText("Error")).not.toBeVisible();
    result.catch(() => {});
    await app.waitFor("Error");
    await app.press("Enter");
    await assert.rejects(result, /"Error" not to be visible/, text);
  }
});

test("a negative assertion passes beside a timer that repeats", async () => {
  await using app = await launchScript(`printf '> '; until read -t 0.5; do :; done`);
  await expect(app.getByText("Error")).not.toBeVisible();
});

test("an assertion is not evaluated on the screen from before the input", async () => {
  const spin = "for ((i = 0; i < 20000; i++)); do :; done";
  await using app = await launchSettled(String.raw`printf old; read -sn1; ${spin}; printf '\rnew'`);
  await app.press("x");
  await assert.rejects(expect(app.getByText("old")).toBeVisible(), /"old" to be visible\./);
});

test("a failure says why the program was busy, or how it crashed", async () => {
  await using busy = await launchScript("echo up; exec sleep 500");
  await busy.waitFor("up");
  await assert.rejects(
    expect(busy.getByText("Error")).not.toBeVisible({ timeout: 500 }),
    /did not settle within 500 ms.*The program is busy/s,
  );
  await using crashed = await launchScript("echo the cause; seq 50; exit 3");
  for (
    const wait of [() => expect(crashed.getByText("ok")).toBeVisible(), () => crashed.waitFor("ok")]
  ) {
    await assert.rejects(
      wait(),
      /exited with code 3\. Its output:\n {2}\| the cause\n.*Every step/s,
    );
  }
});

test("a click needs one match, and its error lists several", async () => {
  const mouse = String.raw`stty -echo; printf '\e[?1000;1006hOK  OK  Quit\n'`;
  await using app = await launchScript(
    `${mouse}; while read -d m e; do echo "got \${e##*<}."; done`,
  );
  await assert.rejects(app.getByText("OK").click(), {
    message:
      /^Cannot click "OK".*2 times:\n {2}0: "OK" at row 0, col 0.*\n {2}1: "OK" at row 0, col 4/,
  });
  await app.getByText("OK").nth(1).click();
  await app.getByText("Quit").click({ button: "right" });
  await expect(app.getByText("got 0;5;1.\ngot 2;9;1.")).toBeVisible();
  await assert.rejects(
    app.getByText("Help").click(SHORT_TIMEOUT),
    /"Help" to be visible, to click it/,
  );
});

test("an invalid argument is rejected without waiting", async () => {
  await using app = await launchSettled(MENU);
  const apple = app.getByText("Apple");
  assert.throws(() => expect("text"), /^TypeError: The subject of expect/);
  assert.throws(() => app.getByText(""), TypeError);
  assert.throws(() => apple.nth(0.5), RangeError);
  await assert.rejects(expect(apple).toBeVisible({ timeOut: 1 }), /"timeOut".*"timeout"/);
  await assert.rejects(expect(apple).toHaveStyle({ invers: true }), /"invers".*"inverse"/);
  await assert.rejects(expect(app).toHaveCursor({ x: 1 }), /Unknown option "x"/);
  await assert.rejects(expect(app).toExit("0"), TypeError);
  await assert.rejects(app.press("a", "Entr"), TypeError);
  await expect(app).toHaveCursor({ col: 2 });
});

test("nothing counts as absent after a failure, until the test expects that failure", async () => {
  await using app = await launchSettled("echo Traceback; exit 1");
  const saved = app.getByText("Saved");
  await assert.rejects(expect(saved).not.toBeVisible(), /the program failed/);
  await assert.rejects(expect(saved).toHaveCount(0), /the program failed/);
  await assert.rejects(expect(app).toHaveCursor({}), TypeError);
  await expect(app).toExit(1);
  await expect(saved).not.toBeVisible();
});

const FAIL = String.raw`sleep 0.3; printf '\e[H\e[2JFailed'; read`;
const ECHOING_SCRIPTS = {
  "the kernel": `echo Saved; read; ${FAIL}`,
  "the kernel, at the bottom of the screen": `seq 50; echo Saved; read; ${FAIL}`,
  "a line editor": `echo Saved; read -ep '> '; ${FAIL}`,
  "nothing": `echo Saved; read -s; ${FAIL}`,
};
for (const [name, text] of Object.entries(ECHOING_SCRIPTS)) {
  test(`input that is echoed by ${name} does not count as the response`, async () => {
    const inputs = [
      (app) => app.press("Enter"),
      (app) => app.submit("a b"),
      (app) => app.write("a\x01\n"),
    ];
    for (const send of inputs) {
      await using app = await launchSettled(text);
      await send(app);
      const result = expect(app.getByText("Saved")).toBeVisible();
      result.catch(() => {});
      await app.waitFor("Failed");
      await app.press("Enter");
      await assert.rejects(result, /"Saved" to be visible/, String(send));
    }
  });
}

test("text that stays on the screen is visible while the program is busy", async () => {
  await using app = await launchSettled("echo Title; read; echo Working; exec sleep 500");
  await app.press("Enter");
  await expect(app.getByText("Title")).toBeVisible();
  await expect(app.getByText("Working")).toBeVisible();
  await app.press("Enter");
  await expect(app.getByText("Title")).toBeVisible({ timeout: 500 });
});

test("toHaveOutput includes lines that have scrolled off", async () => {
  await using app = await launchScript(String.raw`echo first; seq 5000; printf 'last'; read`);
  await expect(app).toHaveOutput(/^first\n1$/);
  await expect(app).toHaveOutput("5000\nlast");
  await expect(app).not.toHaveOutput("5001");
  await assert.rejects(
    expect(app).not.toHaveOutput("first", SHORT_TIMEOUT),
    /not to contain "first"/,
  );
  await app.press("Enter");
  await assert.rejects(expect(app).toHaveOutput("missing"), /to contain "missing"\.\n.*code 0/s);
  await assert.rejects(expect(app).toHaveOutput(""), TypeError);
});

test("the absence of output cannot be asserted once some was dropped", async () => {
  await using app = await launchScript("echo first; seq 200000", { historyBytes: 65536 });
  await expect(app).toExit(0);
  await assert.rejects(expect(app).not.toHaveOutput("first"), /raise historyBytes/);
});

test("toHaveEvent sees bells, notifications and clipboard writes", async () => {
  await using app = await launchScript(
    String
      .raw`printf '> \e]777;notify;Build;3 passed\a\e]52;c;aGk=\a'; read; printf '\a'; read`,
  );
  await expect(app).toHaveEvent({ type: "notification", title: "Build", body: /\d passed/ });
  await expect(app).toHaveEvent({ type: "clipboard", text: "hi" });
  await expect(app).not.toHaveEvent({ type: "bell" });
  await assert.rejects(
    expect(app).toHaveEvent({ type: "clipboard", text: "h" }, SHORT_TIMEOUT),
    /Its last events:.*"text":"hi"/s,
  );
  await app.press("Enter");
  await expect(app).toHaveEvent({ type: "bell" });
  await assert.rejects(expect(app).toHaveEvent({ type: "beep" }), TypeError);
  await assert.rejects(expect(app).toHaveEvent({ type: "bell", text: "a" }), TypeError);
});

test("a locator reads, hovers over and double-clicks its text", async () => {
  const mouse = String.raw`stty -echo -icanon; printf '\e[?1003;1006h\e[31mid=17\e[m id=42\n'`;
  await using app = await launchScript(`${mouse}; exec cat -v`);
  const ids = app.getByText(/id=\d+/);
  assert.equal(await ids.last().textContent(), "id=42");
  await assert.rejects(ids.textContent(), /Cannot read .*2 times/);
  await expect(ids.first()).toHaveStyle({ fg: "red" });
  await ids.last().hover();
  await ids.first().dblclick({ button: "right" });
  await expect(app.getByText(`^[[<35;7;1M${"^[[<2;1;1M^[[<2;1;1m".repeat(2)}`)).toBeVisible();
});

test("toHaveLink compares the target of every character", async () => {
  const link = String.raw`\e]8;;https://example.com/docs\aDocs\e]8;;\a`;
  await using app = await launchScript(`printf '${link} page'; read`);
  await expect(app.getByText("Docs")).toHaveLink("https://example.com/docs");
  await expect(app.getByText("Docs")).toHaveLink(/example/);
  await expect(app.getByText("Docs")).not.toHaveLink("https://example.com");
  await expect(app.getByText("Docs page")).not.toHaveLink(/example/);
  await assert.rejects(
    expect(app.getByText("Docs")).toHaveLink("other", SHORT_TIMEOUT),
    /"link":"https:\/\/example.com\/docs"/,
  );
});

test("the theme is passed to the terminal", async () => {
  await using app = await launch(["true"], { theme: "light" });
  assert.match(app.terminal.colors.background, /^#f/);
});
