// A test of a full-screen program. It has no sleeps: the kit knows when vim has finished drawing.
import { test } from "node:test";
import { expect, launch } from "@livepty/livepty/testing";

test("vim sorts lines", async () => {
  await using vim = await launch(["vim", "--clean", "-n"], { size: { rows: 5, cols: 40 } });
  await vim.type("ipear\napple\nfig");
  await expect(vim.getByText("-- INSERT --")).toHaveStyle({ bold: true });
  await vim.press("Escape");
  await vim.submit(":sort");
  await expect(vim).toMatchScreen(new URL("sorted.screen", import.meta.url), {
    region: { rows: 4 },
  });

  await vim.submit(":q!");
  await expect(vim).toExit(0);
});
