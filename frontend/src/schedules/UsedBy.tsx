import { Badge } from "@mantine/core";
import { IconCalendarRepeat } from "@tabler/icons-react";
import { Link } from "react-router";

import { api } from "../api/client";

/** A link to each schedule that scores with a map, or would roll back to it. */
export function UsedBy({ datasetId, analysisId }: { datasetId: string; analysisId: string }) {
  const { data } = api.useQuery("get", "/schedules", {
    params: { query: { dataset_id: datasetId, limit: 100 } },
  });
  return data?.items
    .filter(({ analysis, previous }) => [analysis.id, previous?.id].includes(analysisId))
    .map(({ id, name, analysis }) => {
      const isCurrent = analysis.id === analysisId;
      return (
        <Badge
          key={id}
          component={Link}
          to={`/schedules/${id}`}
          title={name}
          color={isCurrent ? undefined : "gray"}
          leftSection={<IconCalendarRepeat size={12} />}
          maw={300}
          style={{ cursor: "pointer", flexShrink: 0 }}
        >
          {isCurrent ? "Current" : "Previous"} in “{name}”
        </Badge>
      );
    });
}
