// The one way that a view keeps a result, so that stepping or resizing asks the server nothing new.

import { toJson } from "../lib/literal.js";
import { onChange } from "./settings.js";

/**
 * Wrap `load(model, fields, request)` so that its latest result is reused, but only for the same
 * revision of the same model and the same fields. A call with others aborts `request`, an
 * AbortController. A result that fails, or whose `request` is aborted, is loaded anew.
 */
export function keepingLatest(load) {
  let latest = null;
  // A view that has been left must not keep the server from the one that is open.
  onChange((changes) => "view" in changes && latest?.isPending && latest.request.abort());

  return (model, fields = {}) => {
    const key = toJson([model.name, model.revision ?? "", fields]);
    if (latest?.key !== key || latest.request.signal.aborted) {
      latest?.request.abort();
      const request = new AbortController();
      const loading = { key, request, isPending: true, result: load(model, fields, request) };
      loading.result.then(
        () => (loading.isPending = false),
        () => request.abort(),
      );
      latest = loading;
    }
    return latest.result;
  };
}
