import { Group, Loader, Paper, SimpleGrid, Text } from "@mantine/core";
import { IconArrowRight } from "@tabler/icons-react";
import { useNavigate } from "react-router";

import { api, IMMUTABLE } from "../api/client";
import { Loaded } from "../ui/states";

export function Examples({ projectId }: { projectId: string }) {
  const navigate = useNavigate();
  const examples = api.useQuery("get", "/examples", {}, IMMUTABLE);
  const add = api.useMutation("post", "/datasets/examples/{name}", {
    onSuccess: ({ id }) => navigate(`/datasets/${id}`),
  });
  return (
    <Loaded query={examples} height={110}>
      {({ items }) => (
        <SimpleGrid cols={{ base: 1, sm: 3 }}>
          {items.map(({ name, title, description }) => (
            <Paper
              key={name}
              component="button"
              ta="left"
              className="panel choice"
              p="lg"
              disabled={add.isPending}
              onClick={() =>
                add.mutate({ params: { path: { name }, query: { project_id: projectId } } })
              }
            >
              <Group justify="space-between" mb={4}>
                <Text fw={600}>{title}</Text>
                {add.isPending && add.variables.params.path.name === name ? (
                  <Loader size={16} />
                ) : (
                  <IconArrowRight size={16} opacity={0.6} />
                )}
              </Group>
              <Text size="sm" c="dimmed">
                {description}
              </Text>
            </Paper>
          ))}
        </SimpleGrid>
      )}
    </Loaded>
  );
}
