/** The version of the package. A test checks that it equals that of the manifests. */
export const VERSION = "0.2.0";
