using Workerd = import "/workerd/workerd.capnp";

const config :Workerd.Config = (
  services = [(name = "render", worker = .worker)],
  sockets = [(name = "http", address = "127.0.0.1:8787", http = (), service = "render")],
);

const worker :Workerd.Worker = (
  modules = [(name = "worker.js", esModule = embed "dist/worker.js")],
  bindings = [(name = "LIVEPTY_TOKEN", fromEnvironment = "LIVEPTY_TOKEN")],
  compatibilityDate = "2026-01-01",
  compatibilityFlags = ["nodejs_compat"],
);
