import { NavLink, ScrollArea, Stack } from "@mantine/core";
import { IconArrowUp, IconFile, IconFolder, IconTable, type TablerIcon } from "@tabler/icons-react";
import type { UseQueryResult } from "@tanstack/react-query";
import { type ReactNode, useState } from "react";

import { api, KEEP_LAST } from "../api/client";
import { bytes, number } from "../ui/format";
import { SearchInput } from "../ui/SearchInput";
import { Loaded } from "../ui/states";
import { Note } from "../ui/text";

interface Props {
  connectionId: string;
  /** Gets the query or the path that reads what was clicked, and a name for its dataset. */
  onPick: (text: string, name: string) => void;
}

const limit = 200;
// Each request queries the user's database or store, so none is repeated unasked.
const SPARINGLY = { ...KEEP_LAST, retry: false, refetchOnWindowFocus: false };

export function Tables({ connectionId, onPick }: Props) {
  const [search, setSearch] = useState("");
  const params = { path: { connection_id: connectionId }, query: { search, limit } };
  const tables = api.useQuery("get", "/connections/{connection_id}/tables", { params }, SPARINGLY);
  return (
    <List query={tables} find="Find a table" onSearch={setSearch}>
      {({ name, query }) => (
        <Entry key={name} icon={IconTable} label={name} onClick={() => onPick(query, name)} />
      )}
    </List>
  );
}

const lastStep = (path: string) => path.slice(path.lastIndexOf("/") + 1);

export function Objects({ connectionId, onPick }: Props) {
  const [search, setSearch] = useState("");
  const [folder, setFolder] = useState("");
  const params = { path: { connection_id: connectionId }, query: { folder, search, limit } };
  const found = api.useQuery("get", "/connections/{connection_id}/objects", { params }, SPARINGLY);
  const above = folder.split("/").slice(0, -1).join("/");
  const up = folder && <Entry icon={IconArrowUp} label={folder} onClick={() => setFolder(above)} />;
  return (
    <List query={found} find="Find in this folder" onSearch={setSearch} first={up}>
      {({ path, size }) => (
        <Entry
          key={path}
          icon={size === null ? IconFolder : IconFile}
          label={lastStep(path)}
          note={size === null ? "" : bytes(size)}
          onClick={() => (size === null ? setFolder(path) : onPick(path, lastStep(path)))}
        />
      )}
    </List>
  );
}

interface ListProps<Item> {
  query: UseQueryResult<{ items: Item[]; total: number }, unknown>;
  find: string;
  onSearch: (text: string) => void;
  first?: ReactNode;
  children: (item: Item) => ReactNode;
}

function List<Item>({ query, find, onSearch, first, children }: ListProps<Item>) {
  // The connection may have been edited, so a failure replaces the earlier list.
  const latest = query.isError ? ({ ...query, data: undefined } as typeof query) : query;
  return (
    <Stack gap="xs">
      <SearchInput name={find} w="100%" onSearch={onSearch} />
      <Loaded query={latest}>
        {({ items, total }) => (
          <ScrollArea.Autosize mah={420} scrollbars="y">
            {first}
            {items.map(children)}
            {!total && <Note p="xs">Nothing was found.</Note>}
            {total > limit && <Note p="xs">Search to see {number(total - limit)} more.</Note>}
          </ScrollArea.Autosize>
        )}
      </Loaded>
    </Stack>
  );
}

function Entry(props: { icon: TablerIcon; label: string; note?: string; onClick: () => void }) {
  const { icon: Icon, note, ...link } = props;
  return (
    <NavLink
      component="button"
      py={4}
      px={6}
      leftSection={<Icon size={16} stroke={1.6} />}
      rightSection={note && <Note>{note}</Note>}
      {...link}
    />
  );
}
