import { ActionIcon, Button, Menu, Modal, Stack, Text, TextInput } from "@mantine/core";
import { IconDots, IconPencil, IconTrash } from "@tabler/icons-react";
import { type ReactNode, useState } from "react";
import { useNavigate } from "react-router";

import { api, IMMUTABLE } from "../api/client";
import { useRevise } from "../api/useRevise";
import { Confirm } from "./dialogs";
import { Form } from "./Form";
import { bytes, listing } from "./format";
import { Loaded } from "./states";

interface Props {
  /** The list that the thing is in, such as `/analyses`. Its routes follow those of datasets. */
  collection: string;
  thing: { id: string; name: string };
  /** Where to go once it is deleted. */
  after?: string;
  /** Further menu items. */
  children?: ReactNode;
}

// Every such collection has the same three routes, so those of datasets lend their types.
const routeOf = (collection: string) => `${collection}/{dataset_id}` as "/datasets/{dataset_id}";
const paramsOf = ({ id }: Props["thing"]) => ({ path: { dataset_id: id } });

/** Rename and delete. */
export function ManageMenu({ children, ...props }: Props) {
  const [open, setOpen] = useState<"Rename" | "Delete">();
  const close = () => setOpen(undefined);
  return (
    <>
      <Menu width={220}>
        <Menu.Target>
          <ActionIcon variant="default" size={36} aria-label={`More for ${props.thing.name}`}>
            <IconDots size={18} />
          </ActionIcon>
        </Menu.Target>
        <Menu.Dropdown>
          {children}
          <Menu.Item leftSection={<IconPencil size={16} />} onClick={() => setOpen("Rename")}>
            Rename
          </Menu.Item>
          <Menu.Item leftSection={<IconTrash size={16} />} onClick={() => setOpen("Delete")}>
            Delete
          </Menu.Item>
        </Menu.Dropdown>
      </Menu>
      <Modal opened={!!open} onClose={close} title={`${open} “${props.thing.name}”`}>
        {open === "Rename" && <RenameForm {...props} close={close} />}
        {open === "Delete" && <DeleteForm {...props} close={close} />}
      </Modal>
    </>
  );
}

function RenameForm({ collection, thing, close }: Props & { close: () => void }) {
  const rename = useRevise(collection, thing, close);
  return (
    <Form mutation={rename} submit="Rename" onSubmit={({ name }) => rename.mutate({ name })}>
      <TextInput
        name="name"
        label="Name"
        defaultValue={thing.name}
        required
        withAsterisk={false}
        autoFocus
        data-autofocus
      />
    </Form>
  );
}

function DeleteForm({ collection, thing, after, close }: Props & { close: () => void }) {
  const navigate = useNavigate();
  const params = paramsOf(thing);
  const route = `${routeOf(collection)}/deletion` as const;
  const preview = api.useQuery("get", route, { params }, { ...IMMUTABLE, gcTime: 0 });
  const remove = api.useMutation("delete", routeOf(collection), {
    onSuccess: () => (after ? navigate(after, { flushSync: true }) : close()),
  });
  return (
    <Loaded query={preview} height={90}>
      {({ also, bytes: freed, refusal }) =>
        refusal ? (
          <Stack>
            <Text size="sm">{refusal}</Text>
            <Button variant="default" ml="auto" onClick={close}>
              Keep it
            </Button>
          </Stack>
        ) : (
          <Confirm
            label="Delete"
            pending={remove.isPending}
            onCancel={close}
            onConfirm={() => remove.mutate({ params })}
          >
            {also.length > 0 && `With it go ${listing(also)}. `}
            This frees {bytes(freed)} and cannot be undone.
          </Confirm>
        )
      }
    </Loaded>
  );
}
