import { notifications } from "@mantine/notifications";
import { keepPreviousData, MutationCache, QueryClient } from "@tanstack/react-query";
import createFetchClient, { createQuerySerializer } from "openapi-fetch";
import createClient from "openapi-react-query";

import { ignoreSecondClicks, useOnce } from "./once";
import type { FieldError, paths, Problem } from "./schema";

export const API = "/api/v1";

/** The server accepts a cookie on a write only with this header, which other sites cannot set. */
export const HEADERS = { "X-Requested-With": "Mixatlas" };

type Routes = { [P in keyof paths as P extends `/api/v1${infer Rest}` ? Rest : never]: paths[P] };

export const http = createFetchClient<Routes>({ baseUrl: API, headers: HEADERS });

const hooks = createClient(http);

const useMutation = ((...options: Parameters<typeof hooks.useMutation>) =>
  useOnce(hooks.useMutation(...options))) as unknown as typeof hooks.useMutation;

/** Hooks: `api.useQuery("get", "/me")` and `api.useMutation("post", "/analyses")`. */
export const api = { ...hooks, useMutation };

/** The address of a download. */
export const apiUrl = (path: string, query: Record<string, unknown> = {}) =>
  `${API}${path}?${createQuerySerializer()(query)}`;

export const statusOf = (error: unknown) => (error as Partial<Problem> | null)?.status;

export const fieldErrorsOf = (error: unknown) => (error as Partial<Problem> | null)?.errors ?? [];

/** What a form calls each field. By default `current_password` is “Current password”. */
export type Labels = Record<string, string | undefined>;

function sentenceOf({ path: [field, key], message }: FieldError, labels: Labels) {
  const words = String(field).replaceAll("_", " ");
  const label = labels[field] ?? words.charAt(0).toUpperCase() + words.slice(1);
  return `${label}${typeof key === "string" ? ` of “${key}”` : ""} ${message}.`;
}

export function messageOf(error: unknown, labels: Labels = {}) {
  const sentences = fieldErrorsOf(error).map((each) => sentenceOf(each, labels));
  if (sentences.length) return [...new Set(sentences)].join(" ");
  if (error instanceof Error && !(error instanceof TypeError)) return error.message;
  return (error as Partial<Problem> | null)?.detail ?? "The server could not be reached.";
}

export function reportError(error: unknown) {
  if (error instanceof DOMException && error.name === "AbortError") return; // The user cancelled.
  notifications.show({ color: "red", message: messageOf(error), autoClose: 10_000 });
}

/** Query options for what never changes, such as a finished map. */
export const IMMUTABLE = { staleTime: "static" } as const;

/** Query options that leave the last answer on screen until the next arrives. */
export const KEEP_LAST = { placeholderData: keepPreviousData };

export const IMMUTABLE_KEEP_LAST = { ...IMMUTABLE, ...KEEP_LAST };

/** Mutation options for a form that shows its own error. */
export const INLINE_ERROR = { meta: { inlineError: true } };

/** Whether to retry: after a network or server error, but not a failed or cancelled job. */
const mayPass = (error: unknown) =>
  error instanceof Error ? error instanceof TypeError : (statusOf(error) ?? 500) >= 500;

export const queries: QueryClient = new QueryClient({
  defaultOptions: {
    queries: {
      networkMode: "always", // The server may be on this machine.
      retry: (failures, error) => failures < 2 && mayPass(error),
    },
    mutations: { networkMode: "always" },
  },
  // Any write may change what is on screen, and a refused one may mean that it is stale.
  mutationCache: new MutationCache({
    onSettled(_data, _error, _variables, _context, mutation) {
      if (!mutation.meta?.readOnly) void queries.invalidateQueries();
    },
    onError: (error, _variables, _context, mutation) =>
      mutation.meta?.inlineError || reportError(error),
  }),
});

ignoreSecondClicks(queries);

http.use({
  onResponse({ response, schemaPath }) {
    // Asking who is signed in leads to the sign-in screen if the session has ended.
    if (response.status === 401 && schemaPath !== "/me") {
      void queries.invalidateQueries({ queryKey: ["get", "/me"] });
    }
  },
});
