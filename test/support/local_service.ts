import { localHost } from "../../mod.ts";
import { Service } from "../../src/service/service.ts";

/** Creates a service on this machine, which closes on disposal. */
export function createLocalService(options = {}) {
  const service = new Service({ host: localHost, ...options });
  return Object.assign(service, { [Symbol.asyncDispose]: () => service.close() });
}
