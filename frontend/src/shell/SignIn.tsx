import { Center, Code, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useEffect, useEffectEvent } from "react";
import { useLocation, useNavigate } from "react-router";

import { api, INLINE_ERROR, queries } from "../api/client";
import type { UserRead } from "../api/schema";
import { Form } from "../ui/Form";
import { Panel } from "../ui/Panel";
import { Logo } from "./Logo";

// The first owner gets a new link from `mixatlas serve` at every start.
const needsPassword = (user: UserRead) => !user.has_password && user.email !== "owner@localhost";

export function SignIn() {
  useDocumentTitle("Sign in · Mixatlas");
  const { hash, state } = useLocation();
  const navigate = useNavigate();
  const entering = {
    ...INLINE_ERROR,
    onSuccess(user: UserRead) {
      queries.removeQueries(); // Nothing that an earlier user saw may linger.
      const wanted = (state as { from?: string } | null)?.from ?? "/";
      void navigate(needsPassword(user) ? "/welcome" : wanted, { replace: true });
    },
  };
  const byLink = api.useMutation("post", "/auth/link", entering);
  const byPassword = api.useMutation("post", "/auth/sign-in", entering);

  const redeem = useEffectEvent((token: string) => byLink.mutate({ body: { token } }));
  useEffect(() => {
    if (hash) redeem(hash.slice(1));
  }, [hash]);

  if (hash && !byLink.isError) return null;
  return (
    <Center component="main" mih="90vh" p="md">
      <Stack w={380} align="center" gap="lg">
        <Logo />
        <Panel w="100%" p="xl">
          <Form
            wide
            mutation={{ ...byPassword, error: byPassword.error ?? byLink.error }}
            submit="Sign in"
            failure="Not signed in"
            onSubmit={({ email, password }) => byPassword.mutate({ body: { email, password } })}
          >
            <Title order={1} fz="xl">
              Sign in
            </Title>
            <TextInput name="email" label="Email" autoComplete="username" autoFocus />
            <PasswordInput name="password" label="Password" autoComplete="current-password" />
          </Form>
        </Panel>
        <Text size="sm" c="dimmed" ta="center">
          No password? Ask an admin for a sign-in link, or run <Code>mixatlas login-link</Code> on
          the server.
        </Text>
      </Stack>
    </Center>
  );
}
