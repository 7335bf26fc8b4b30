import { api, messageOf } from "../api/client";
import { Failure } from "../ui/states";

/** Says why jobs are not moving, if the service knows. */
export function Readiness() {
  const health = api.useQuery("get", "/health", {}, { refetchInterval: 5000, retry: false });
  return (
    health.isError && <Failure title="Jobs may be held up" message={messageOf(health.error)} />
  );
}
