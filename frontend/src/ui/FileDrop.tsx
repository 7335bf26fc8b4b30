import { Dropzone, type DropzoneProps } from "@mantine/dropzone";
import type { UseMutationResult } from "@tanstack/react-query";

import { messageOf, reportError } from "../api/client";
import { Failure } from "./states";

interface Props<Answer> extends Omit<DropzoneProps, "onDrop"> {
  label: string;
  upload: UseMutationResult<Answer, Error, File>;
  onDone: (answer: Answer) => void;
}

/** Takes one file and uploads it, or says why that failed. */
export function FileDrop<Answer>({ label, upload, onDone, ...zone }: Props<Answer>) {
  return (
    <>
      <Dropzone
        multiple={false}
        disabled={upload.isPending}
        onDrop={([file]) => upload.mutate(file, { onSuccess: onDone })}
        onReject={() => reportError(new Error("Drop one file at a time."))}
        inputProps={{ "aria-label": label }}
        {...zone}
      />
      {upload.isError && (
        <Failure
          title={`${upload.variables.name} was not uploaded`}
          message={messageOf(upload.error)}
        />
      )}
    </>
  );
}
