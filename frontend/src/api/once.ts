import { hashKey, type QueryClient, type UseMutationResult } from "@tanstack/react-query";
import { useRef } from "react";

/**
 * Return a mutation that ignores a call while the same call is under way. A button that shows
 * `isPending` is disabled too late for that: React hears of the first call a moment after it.
 */
export function useOnce<Data, Failure, Variables>(
  mutation: UseMutationResult<Data, Failure, Variables>,
): typeof mutation {
  const running = useRef(new Map<string, Promise<Data>>());
  const mutateAsync: typeof mutation.mutateAsync = (...call) => {
    const [calls, key] = [running.current, hashKey([call[0]])];
    const answer = calls.get(key) ?? mutation.mutateAsync(...call).finally(() => calls.delete(key));
    calls.set(key, answer);
    return answer;
  };
  // As with the library's own `mutate`, a failure is read from the mutation's state.
  return {
    ...mutation,
    mutateAsync,
    mutate: (...call) => void mutateAsync(...call).catch(() => {}),
  };
}

/**
 * Drop the rest of a double click whose first click started a write. A quick write has ended by
 * then, so the second click would repeat it, or press whatever has taken the button's place.
 */
export function ignoreSecondClicks(queries: QueryClient) {
  let hasWritten = false;
  queries.getMutationCache().subscribe(({ type }) => (hasWritten ||= type === "added"));
  function filter(event: MouseEvent) {
    if (event.detail === 1) hasWritten = false;
    if (event.detail > 1 && hasWritten) {
      event.preventDefault();
      event.stopPropagation();
    }
  }
  addEventListener("mousedown", filter, true);
  addEventListener("click", filter, true);
}
