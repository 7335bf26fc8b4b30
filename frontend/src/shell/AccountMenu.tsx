import {
  ActionIcon,
  Avatar,
  Group,
  Menu,
  useComputedColorScheme,
  useMantineColorScheme,
} from "@mantine/core";
import { IconMoon, IconSun } from "@tabler/icons-react";
import { Link } from "react-router";

import { api } from "../api/client";
import type { UserRead } from "../api/schema";
import { ACCOUNT_LINKS } from "./sections";

export function AccountMenu({ user }: { user: UserRead }) {
  const { toggleColorScheme } = useMantineColorScheme();
  const dark = useComputedColorScheme() === "dark";
  const signOut = api.useMutation("post", "/auth/sign-out", {
    onSuccess: () => location.assign("/sign-in"),
  });
  return (
    <Group gap="xs" wrap="nowrap">
      <ActionIcon
        variant="subtle"
        color="gray"
        size="lg"
        aria-label={dark ? "Use the light theme" : "Use the dark theme"}
        onClick={toggleColorScheme}
      >
        {dark ? <IconSun size={18} /> : <IconMoon size={18} />}
      </ActionIcon>
      <Menu width={220}>
        <Menu.Target>
          <ActionIcon variant="transparent" size="lg" radius="xl" aria-label="Account">
            <Avatar size={30} color="atlas" />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Label>{user.email}</Menu.Label>
          {ACCOUNT_LINKS.filter(({ admin }) => user.is_admin || !admin).map(({ label, to }) => (
            <Menu.Item key={to} component={Link} to={to}>
              {label}
            </Menu.Item>
          ))}
          <Menu.Item component="a" href="/docs" target="_blank">
            API reference
          </Menu.Item>
          <Menu.Divider />
          <Menu.Item onClick={() => signOut.mutate({})}>Sign out</Menu.Item>
        </Menu.Dropdown>
      </Menu>
    </Group>
  );
}
