import { useMutation } from "@tanstack/react-query";

import { askOrFollow } from "./waiting";

function save(href: string, name = "") {
  Object.assign(document.createElement("a"), { href, download: name }).click();
}

/** Fetch a file and hand it to the browser. A plain link could show no progress and no refusal. */
async function download(url: string) {
  const response = await askOrFollow(new Request(url));
  // A job's file may be larger than a page can hold, so the browser takes it straight to disk.
  if (!response) return save(url);
  if (!response.ok) throw await response.json().catch(() => new Error(response.statusText));
  const name = response.headers.get("Content-Disposition")!.split("UTF-8''")[1];
  const href = URL.createObjectURL(await response.blob());
  save(href, decodeURIComponent(name));
  // Give the browser time to save the file before its address is revoked.
  setTimeout(() => URL.revokeObjectURL(href), 60_000);
}

/** The props of a link that downloads a file of the API, and whether one is on its way. */
export function useDownload() {
  const { mutate, isPending } = useMutation({ mutationFn: download, meta: { readOnly: true } });
  function linkTo(address: string) {
    const url = new URL(address, location.href);
    // Excel needs a byte-order mark to read a CSV file as UTF-8.
    if (url.pathname.endsWith(".csv")) url.searchParams.set("bom", "true");
    return {
      href: url.href,
      download: true,
      onClick(event: { preventDefault: () => void }) {
        event.preventDefault();
        mutate(url.href);
      },
    };
  }
  return { linkTo, isPending };
}
