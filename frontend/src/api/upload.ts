import { useMutation } from "@tanstack/react-query";
import { useRef, useState } from "react";

import { API, HEADERS, INLINE_ERROR } from "./client";

type Query = Record<string, string>;

/** Send a file as the raw body. XMLHttpRequest is used because fetch reports no upload progress. */
function send<Answer>(request: XMLHttpRequest, path: string, file: File, query: Query) {
  return new Promise<Answer>((resolve, reject) => {
    request.open("POST", `${API}${path}?${new URLSearchParams({ filename: file.name, ...query })}`);
    request.responseType = "json";
    for (const [name, value] of Object.entries(HEADERS)) request.setRequestHeader(name, value);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.onload = () => (request.status < 300 ? resolve : reject)(request.response);
    request.onerror = request.onabort = () => reject(new Error("The upload was cut short."));
    request.send(file);
  });
}

/**
 * A mutation that uploads a file, with the share of it that has been sent. Until that is 1,
 * `abort` makes the server forget the file.
 */
export function useUpload<Answer>(path: string, query: Query = {}) {
  const [sent, setSent] = useState(0);
  const underWay = useRef<XMLHttpRequest>(null);
  const mutation = useMutation({
    ...INLINE_ERROR,
    onMutate: () => setSent(0),
    mutationFn: (file: File) => {
      const request = (underWay.current = new XMLHttpRequest());
      request.upload.onprogress = (event) => setSent(event.loaded / (event.total || 1));
      return send<Answer>(request, path, file, query);
    },
  });
  return { ...mutation, sent, abort: () => underWay.current?.abort() };
}
