import { Button } from "@mantine/core";
import { IconMapOff } from "@tabler/icons-react";
import { Link, useRouteError } from "react-router";

import { Page } from "../ui/Page";
import { Empty, Failure } from "../ui/states";

const home = (
  <Button component={Link} to="/" variant="default">
    Go to your datasets
  </Button>
);

export function NotFound() {
  return (
    <Page title="Not found">
      <Empty icon={IconMapOff} title="This page is off the map" action={home}>
        It may have been deleted, or belong to a project that you are not a member of.
      </Empty>
    </Page>
  );
}

export function Crashed() {
  return (
    <Page title="Something went wrong" actions={home}>
      <Failure title="This screen could not be drawn" message={String(useRouteError())} />
    </Page>
  );
}
