import { Button, Code, Menu, Modal, Text } from "@mantine/core";
import { useClipboard, useDisclosure } from "@mantine/hooks";
import { notifications } from "@mantine/notifications";
import {
  IconBox,
  IconCode,
  IconFileSpreadsheet,
  IconFileText,
  IconFileTypeCsv,
  IconLink,
  IconPresentation,
  IconShare2,
  IconTable,
} from "@tabler/icons-react";
import { useState } from "react";

import { apiUrl } from "../api/client";
import { useDownload } from "../api/download";
import type { AnalysisRead } from "../api/schema";
import { useViewOf } from "../explorer/useView";
import { Curl } from "../ui/Curl";
import { count } from "../ui/format";
import { Note } from "../ui/text";

const FILES = [
  { file: "report.html", label: "Report", note: "One page that opens offline", icon: IconFileText },
  {
    file: "report.pptx",
    label: "Slides",
    note: "For PowerPoint, with editable charts",
    icon: IconPresentation,
  },
  {
    file: "report.xlsx",
    label: "Workbook",
    note: "The summary, the tables and the rows",
    icon: IconTable,
  },
  { file: "rows.csv", label: "Rows as CSV", note: "Each with its segment", icon: IconFileTypeCsv },
  { file: "rows.xlsx", label: "Rows for Excel", note: "", icon: IconFileSpreadsheet },
  { file: "model", label: "Model", note: "Scores new rows in Python", icon: IconBox },
];

export function ShareMenu({ analysis }: { analysis: AnalysisRead }) {
  const [showingRequest, { open, close }] = useDisclosure();
  const clipboard = useClipboard();
  const { cut, searchWith } = useViewOf(analysis);
  const { linkTo, isPending } = useDownload();
  const [identifiers, setIdentifiers] = useState(false);
  const queryOf = (file: string) => (file === "report.html" ? { ...cut, identifiers } : cut);
  const link = () => new URL(`?${searchWith({ revision: cut.segments_revision })}`, location.href);

  function copy(text: string) {
    clipboard.copy(text);
    // Browsers lend the clipboard only to pages served over HTTPS or from this machine.
    const message = isSecureContext ? "Copied." : `Copy this by hand: ${text}`;
    notifications.show({ message, autoClose: isSecureContext ? 2000 : false });
  }

  return (
    <>
      <Menu width={280}>
        <Menu.Target>
          <Button leftSection={<IconShare2 size={16} />} loading={isPending}>
            Share
          </Button>
        </Menu.Target>
        <Menu.Dropdown>
          <Menu.Item leftSection={<IconLink size={18} />} onClick={() => copy(link().href)}>
            Copy a link to this view
          </Menu.Item>
          <Menu.Divider />
          {cut.count && <Menu.Label>With the {count(cut.count, "segment")} on screen</Menu.Label>}
          {FILES.map(({ file, label, note, icon: Icon }) => (
            <Menu.Item
              key={file}
              component="a"
              {...linkTo(apiUrl(`/analyses/${analysis.id}/${file}`, queryOf(file)))}
              leftSection={<Icon size={18} />}
            >
              {label}
              <Note>{note}</Note>
            </Menu.Item>
          ))}
          {/* No request makes a map that a schedule has retrained. */}
          {!!analysis.request?.dataset_id && (
            <Menu.Item leftSection={<IconCode size={18} />} onClick={open}>
              Reproduce over REST
            </Menu.Item>
          )}
          <Menu.Divider />
          <Menu.CheckboxItem checked={identifiers} onChange={setIdentifiers}>
            Show identifiers in the report
            <Note>
              {identifiers ? "They may name people" : "Without this, it names rows by number"}
            </Note>
          </Menu.CheckboxItem>
        </Menu.Dropdown>
      </Menu>
      <Modal opened={showingRequest} onClose={close} size="lg" title="Reproduce this analysis">
        <Text size="sm" mb="sm">
          This request makes the same map again. Set <Code>TOKEN</Code> to an API token first.
        </Text>
        <Curl path="/analyses" body={analysis.request} />
      </Modal>
    </>
  );
}
