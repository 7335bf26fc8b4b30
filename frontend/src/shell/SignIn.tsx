import { Button, Center, Code, PasswordInput, Stack, Text, TextInput, Title } from "@mantine/core";
import { useDocumentTitle } from "@mantine/hooks";
import { useEffect, useEffectEvent } from "react";
import { useLocation, useNavigate } from "react-router";

import { api, INLINE_ERROR, messageOf, queries } from "../api/client";
import { Panel } from "../ui/Panel";
import { Failure } from "../ui/states";
import { Logo } from "./Logo";

export function SignIn() {
  useDocumentTitle("Sign in · Mixatlas");
  const { hash, state } = useLocation();
  const navigate = useNavigate();
  const entering = {
    ...INLINE_ERROR,
    onSuccess() {
      queries.removeQueries(); // Nothing that an earlier user saw may linger.
      void navigate((state as { from?: string } | null)?.from ?? "/", { replace: true });
    },
  };
  const byLink = api.useMutation("post", "/auth/link", entering);
  const byPassword = api.useMutation("post", "/auth/sign-in", entering);
  const error = byPassword.error ?? byLink.error;

  const redeem = useEffectEvent((token: string) => byLink.mutate({ body: { token } }));
  useEffect(() => {
    if (hash) redeem(hash.slice(1));
  }, [hash]);

  function submit(form: FormData) {
    const [email, password] = ["email", "password"].map((name) => form.get(name) as string);
    byPassword.mutate({ body: { email, password } });
  }

  if (hash && !byLink.isError) return null;
  return (
    <Center component="main" mih="90vh" p="md">
      <Stack w={380} align="center" gap="lg">
        <Logo />
        <Panel w="100%" p="xl">
          <form
            onSubmit={(event) => {
              event.preventDefault();
              submit(new FormData(event.currentTarget));
            }}
          >
            <Stack>
              <Title order={1} fz="xl">
                Sign in
              </Title>
              {error && <Failure title="Not signed in" message={messageOf(error)} />}
              <TextInput name="email" label="Email" autoComplete="username" autoFocus />
              <PasswordInput name="password" label="Password" autoComplete="current-password" />
              <Button type="submit" loading={byPassword.isPending}>
                Sign in
              </Button>
            </Stack>
          </form>
        </Panel>
        <Text size="sm" c="dimmed" ta="center">
          No password? Ask an admin for a sign-in link, or run <Code>mixatlas login-link</Code> on
          the server.
        </Text>
      </Stack>
    </Center>
  );
}
