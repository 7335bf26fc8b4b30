import { useMutation } from "@tanstack/react-query";
import { useState } from "react";

import { API, HEADERS, INLINE_ERROR } from "./client";

type Query = Record<string, string>;

/** Send a file as the raw body. XMLHttpRequest is used because fetch reports no upload progress. */
function send<Answer>(path: string, file: File, query: Query, progress: (done: number) => void) {
  return new Promise<Answer>((resolve, reject) => {
    const request = new XMLHttpRequest();
    request.open("POST", `${API}${path}?${new URLSearchParams({ filename: file.name, ...query })}`);
    request.responseType = "json";
    for (const [name, value] of Object.entries(HEADERS)) request.setRequestHeader(name, value);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.upload.onprogress = (event) => progress(event.loaded / (event.total || 1));
    request.onload = () => (request.status < 300 ? resolve : reject)(request.response);
    request.onerror = () => reject(new Error("The upload was cut short."));
    request.send(file);
  });
}

/** A mutation that uploads a file, with the share of it that has been sent. */
export function useUpload<Answer>(path: string, query: Query = {}) {
  const [sent, setSent] = useState(0);
  const mutation = useMutation({
    ...INLINE_ERROR,
    onMutate: () => setSent(0),
    mutationFn: (file: File) => send<Answer>(path, file, query, setSent),
  });
  return { ...mutation, sent };
}
