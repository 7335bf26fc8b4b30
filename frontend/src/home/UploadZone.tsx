import { Box, Flex, Progress, Text, ThemeIcon } from "@mantine/core";
import { IconUpload } from "@tabler/icons-react";
import { useNavigate } from "react-router";

import type { Accepted } from "../api/schema";
import { useUpload } from "../api/upload";
import { FileDrop } from "../ui/FileDrop";

export function UploadZone({ projectId, large }: { projectId: string; large: boolean }) {
  const navigate = useNavigate();
  const upload = useUpload<Accepted>("/datasets", { project_id: projectId });
  return (
    <FileDrop
      label="Table to upload"
      upload={upload}
      onDone={({ id }) => navigate(`/datasets/${id}`)}
      radius="lg"
      py={large ? 72 : "lg"}
    >
      <Flex direction={large ? "column" : "row"} align="center" justify="center" gap="md">
        <ThemeIcon variant="light" size={large ? 56 : 40} radius="xl">
          <IconUpload size={large ? 26 : 20} stroke={1.7} />
        </ThemeIcon>
        <Box ta={large ? "center" : "left"}>
          <Text fw={600} size={large ? "lg" : "md"}>
            {upload.isPending
              ? `Uploading ${upload.variables.name}`
              : "Drop a table here, or click to choose one"}
          </Text>
          {upload.isPending ? (
            <Progress value={100 * upload.sent} mt={8} aria-label="Upload" />
          ) : (
            <Text size="sm" c="dimmed">
              CSV, Excel, Parquet, JSON, SPSS, Stata, SAS and more, zipped or not. No need to clean
              it first.
            </Text>
          )}
        </Box>
      </Flex>
    </FileDrop>
  );
}
