import { Box, Container, Group, Select, UnstyledButton } from "@mantine/core";
import { IconFolder } from "@tabler/icons-react";
import { Link, Navigate, Outlet, ScrollRestoration, useLocation, useNavigate } from "react-router";

import { statusOf } from "../api/client";
import { Loaded } from "../ui/states";
import { AccountMenu } from "./AccountMenu";
import { Logo } from "./Logo";
import { ACCOUNT_LINKS, SECTIONS } from "./sections";
import { useMe, useProject, useProjects } from "./session";

/** The frame of every screen that needs a user. */
export function Layout() {
  const me = useMe();
  const projects = useProjects();
  const { pathname, search } = useLocation();
  if (statusOf(me.error) === 401) {
    return <Navigate to="/sign-in" state={{ from: pathname + search }} replace />;
  }
  if (!projects.data || !me.data) {
    const waiting = me.data ? projects : me;
    const failed = waiting.isError && statusOf(waiting.error) !== 401;
    return (
      <Container p="xl">
        {failed && <Loaded<unknown> query={waiting}>{() => null}</Loaded>}
      </Container>
    );
  }

  const current = ACCOUNT_LINKS.some(({ to }) => to === pathname)
    ? undefined
    : SECTIONS.findLast(({ to }) => pathname.startsWith(to));
  return (
    <>
      <Group component="header" className="top-bar" px="lg" gap="0 var(--mantine-spacing-lg)">
        <UnstyledButton component={Link} to="/" aria-label="Mixatlas home">
          <Logo />
        </UnstyledButton>
        <Group component="nav" aria-label="Sections" gap={0} wrap="nowrap" className="tabs">
          {SECTIONS.map((section) => (
            <Link
              key={section.to}
              to={section.to}
              className="tab"
              aria-current={section === current ? "page" : undefined}
            >
              {section.label}
            </Link>
          ))}
        </Group>
        <ProjectPicker />
        <AccountMenu user={me.data} />
      </Group>
      <Box component="main">
        <Outlet />
      </Box>
      <ScrollRestoration />
    </>
  );
}

function ProjectPicker() {
  const { project, projects, choose } = useProject();
  const { pathname } = useLocation();
  const navigate = useNavigate();
  if (projects.length < 2) return null;
  return (
    <Select
      aria-label="Project"
      size="xs"
      className="project-picker"
      leftSection={<IconFolder size={14} />}
      data={projects.map(({ id, name }) => ({ value: id, label: name }))}
      value={project.id}
      onChange={(id) => {
        choose(id!);
        if (!SECTIONS.some(({ to }) => to === pathname)) void navigate("/");
      }}
    />
  );
}
