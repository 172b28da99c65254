// The type that ./typecheck holds each dashboard to.
import type { Dashboard, FieldConfig, GraphFieldConfig, Panel } from "@grafana/schema";
import type * as bars from "@grafana/schema/dist/esm/raw/composable/bargauge/panelcfg/x/BarGaugePanelCfg_types.gen";
import type * as stat from "@grafana/schema/dist/esm/raw/composable/stat/panelcfg/x/StatPanelCfg_types.gen";
import type * as table from "@grafana/schema/dist/esm/raw/composable/table/panelcfg/x/TablePanelCfg_types.gen";
import type * as lines from "@grafana/schema/dist/esm/raw/composable/timeseries/panelcfg/x/TimeSeriesPanelCfg_types.gen";

// JSON has strings where the schema has enums.
type Plain<T> = T extends string ? `${T}` : T extends object ? { [K in keyof T]: Plain<T[K]> } : T;

// A dashboard's own schema lets a panel have any options. Each kind's are typed apart.
type Typed<Kind, Options, Custom = never> = Plain<Omit<Panel, "type" | "options" | "fieldConfig">> & {
  type: Kind;
  options?: Plain<Partial<Options>>;
  fieldConfig: { defaults: Plain<Omit<FieldConfig, "custom">> & { custom?: Plain<Partial<Custom>> }; overrides: [] };
};

// It also types every annotation's query as the built-in one, and not as SQL.
type Annotation = Plain<NonNullable<NonNullable<Dashboard["annotations"]>["list"]>[number]>;

type Checked = Plain<Omit<Dashboard, "annotations" | "panels">> & {
  annotations?: { list?: (Omit<Annotation, "target"> & { target: { rawSql: string; [key: string]: unknown } })[] };
  panels: (
    | Typed<"bargauge", bars.Options>
    | Typed<"stat", stat.Options>
    | Typed<"table", table.Options, table.FieldConfig>
    | Typed<"timeseries", lines.Options, GraphFieldConfig>
  )[];
};
