import assert from "node:assert/strict";
import { test } from "node:test";
import { localHost } from "../../mod.ts";
import { readEvents, startApiServer } from "../support/api_server.ts";
import { requireNginx, startProxy } from "../support/nginx.ts";
import { createTempDirectory } from "../support/temp_directory.ts";

test(
  "nginx routes each id to one of two servers",
  requireNginx(),
  async () => {
    using directory = createTempDirectory();
    await using one = await startApiServer({ host: localHost });
    await using two = await startApiServer({ host: localHost });
    await using proxy = await startProxy(directory.path, [one, two]);

    const ids = [];
    while (ids.length < 6 || one.api.sessionCount === 0 || two.api.sessionCount === 0) {
      ids.push(`job-${ids.length}`);
      const command = ["sh", "-c", 'read a; echo "got $a"'];
      assert.equal((await proxy.post(`/sessions/${ids.at(-1)}`, { command })).status, 201);
    }
    for (const id of ids) {
      using client = await proxy.attach(id);
      const stream = readEvents(await proxy.open(`/sessions/${id}/events`));
      assert.equal((await stream.next()).value.event, "screen");
      assert.equal(
        (await proxy.post(`/sessions/${id}/input`, { submit: id })).body.state,
        "exited",
      );
      await client.closed;
      assert.deepEqual(client.mirror.snapshot(), [id, `got ${id}`]);
      assert.equal((await Array.fromAsync(stream)).at(-1).event, "exit");
    }

    const listed = async (path) => (await proxy.get(path)).body.sessions.map(({ id }) => id);
    const all = [...await listed("/one/sessions"), ...await listed("/two/sessions")];
    assert.deepEqual(all.sort(), ids.sort());
    assert.equal((await proxy.post("/sessions")).body.error.code, "invalid");
    const own = await proxy.post("/run", { command: ["true"] }, { headers: { origin: proxy.url } });
    assert.equal(own.body.success, true);
  },
);
