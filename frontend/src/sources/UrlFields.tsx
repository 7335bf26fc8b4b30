import { Group, NativeSelect, PasswordInput, TextInput } from "@mantine/core";
import { useState } from "react";

import type { Known } from "./address";

const TYPES = [
  { value: "postgresql", label: "PostgreSQL" },
  { value: "mysql", label: "MySQL or MariaDB" },
  { value: "s3", label: "S3 or a compatible store" },
  { value: "notice", label: "Notices: Slack, Teams, mail or a webhook" },
  { value: "url", label: "Any kind, by its URL" },
];

/** The types that are given as one URL, each with its hint. */
const BY_URL: Record<string, string> = {
  notice:
    "Paste the webhook’s https:// address. For mail, write mailtos://user:password@host?to=team@example.org.",
  url: "Such as postgresql://user:password@host/database.",
};

const ENCRYPTION = [
  { value: "prefer", label: "If the server offers it" },
  { value: "require", label: "Always" },
  { value: "verify-full", label: "Always, with a public certificate" },
];

// An edit cannot know the earlier choice, and must not weaken it unasked.
const UNCHOSEN = { value: "", label: "Choose again" };

const ignoredByBrowsers = { autoComplete: "new-password" };

/** Put the form's fields together. Typed apart, a password needs no escaping. */
export function urlOf({ type, url, ...fields }: Record<string, string>) {
  if (type in BY_URL) return url;
  const { user, password, host, port, path, endpoint, region, sslmode } = fields;
  const account = user && `${encodeURIComponent(user.trim())}:${encodeURIComponent(password)}@`;
  const sslrootcert = type === "postgresql" && sslmode === "verify-full" ? "system" : "";
  const options = Object.entries({ endpoint, region, sslmode, sslrootcert })
    .filter(([, value]) => value)
    .map(([name, value]) => [name, value.trim()]);
  const where = `${host.trim()}${port ? `:${port.trim()}` : ""}/${encodeURIComponent(path.trim())}`;
  return `${type}://${account}${where}?${new URLSearchParams(options)}`;
}

/** The fields of a `Form` that `urlOf` reads. An edit gives what is `known` of the old URL. */
export function UrlFields({ known }: { known?: Known }) {
  const [type, setType] = useState(known?.type ?? TYPES[0].value);
  const kept = type === known?.type ? known : undefined;
  return (
    <>
      <NativeSelect
        name="type"
        label="Type"
        data={TYPES}
        value={type}
        onChange={(event) => setType(event.currentTarget.value)}
      />
      {type in BY_URL ? (
        <PasswordInput
          name="url"
          label="URL"
          description={BY_URL[type]}
          required
          {...ignoredByBrowsers}
        />
      ) : type === "s3" ? (
        <Bucket known={kept} />
      ) : (
        <Database port={type === "mysql" ? "3306" : "5432"} known={kept} />
      )}
    </>
  );
}

function Database({ port, known }: { port: string; known?: Known }) {
  return (
    <>
      <Group wrap="nowrap">
        <TextInput name="host" label="Host" defaultValue={known?.host} required flex={1} />
        <TextInput
          name="port"
          label="Port"
          defaultValue={known?.port}
          placeholder={port}
          pattern="\d*"
          w={100}
        />
      </Group>
      <TextInput name="path" label="Database" defaultValue={known?.path} required />
      <Group grow>
        <TextInput
          name="user"
          label="User"
          defaultValue={known?.user}
          required
          autoComplete="off"
        />
        <PasswordInput name="password" label="Password" {...ignoredByBrowsers} />
      </Group>
      <NativeSelect
        name="sslmode"
        label="Encrypt the traffic"
        data={known ? [UNCHOSEN, ...ENCRYPTION] : ENCRYPTION}
        required={!!known}
      />
    </>
  );
}

function Bucket({ known }: { known?: Known }) {
  return (
    <>
      <Group grow>
        <TextInput name="host" label="Bucket" defaultValue={known?.host} required />
        <TextInput
          name="path"
          label="Folder"
          defaultValue={known?.path}
          placeholder="The whole bucket"
        />
      </Group>
      <Group grow>
        <TextInput
          name="endpoint"
          label="Endpoint"
          defaultValue={known?.endpoint}
          placeholder="Amazon’s"
        />
        <TextInput name="region" label="Region" placeholder="us-east-1" />
      </Group>
      <Group grow>
        <TextInput name="user" label="Access key" autoComplete="off" />
        <PasswordInput name="password" label="Secret key" {...ignoredByBrowsers} />
      </Group>
    </>
  );
}
