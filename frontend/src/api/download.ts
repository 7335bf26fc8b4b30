import { useMutation } from "@tanstack/react-query";

/** Fetch a file and hand it to the browser to save. A plain link could not show a refusal. */
async function download(url: string) {
  const response = await fetch(url);
  if (!response.ok) throw await response.json().catch(() => new Error(response.statusText));
  const name = response.headers.get("Content-Disposition")!.split("UTF-8''")[1];
  const link = document.createElement("a");
  link.href = URL.createObjectURL(await response.blob());
  link.download = decodeURIComponent(name);
  link.click();
  setTimeout(() => URL.revokeObjectURL(link.href), 60_000); // The browser reads it meanwhile.
}

/** The props of a link that downloads a file of the API, and whether one is on its way. */
export function useDownload() {
  const { mutate, isPending } = useMutation({ mutationFn: download, meta: { readOnly: true } });
  function linkTo(address: string) {
    const url = new URL(address, location.href);
    if (url.pathname.endsWith(".csv")) url.searchParams.set("bom", "true"); // For Excel.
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
