import { useLayoutEffect, useRef, useState } from 'preact/hooks';
import UPlot from 'uplot';
import 'uplot/dist/uPlot.min.css';
import { timeOf, type WidgetData } from '../../protocol/dashboards';
import { isolate, start, t } from '../host';
import { CellTable, formatCell } from './cells';
import { lookOf, themed } from './looks';

type ChartData = Extract<WidgetData, { series: unknown }>;

const HEIGHT = 200;
const DAY_SECONDS = 86_400;
const CHARACTER_WIDTH = 7;

const compact = new Intl.NumberFormat(start.language, { notation: 'compact', maximumSignificantDigits: 5 });

type Props = { title: string; xName: string; data: ChartData };

/** A chart's points, for the keyboard and for a screen reader. */
export function ChartTable({ title, xName, data: { x, xType, series } }: Props) {
  const [open, setOpen] = useState(false);
  const columns = series.map(({ name }) => ({ name: name || t('widget.count'), type: 'number' as const }));
  return (
    <details onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary class="muted small">{t('widget.asTable')}</summary>
      {open && (
        <CellTable
          label={title}
          columns={[{ name: xName, type: xType }, ...columns]}
          rows={x.map((cell, at) => [cell, ...series.map(({ values }) => values[at] ?? null)])}
        />
      )}
    </details>
  );
}

export function Chart({ title, xName, data }: Props) {
  const box = useRef<HTMLDivElement>(null);

  useLayoutEffect(() => {
    const element = box.current as HTMLDivElement;
    const size = () => ({ width: element.clientWidth, height: HEIGHT });
    const x = data.x.map((cell, index) =>
      data.kind === 'bar' ? index : data.xType === 'date' ? timeOf(String(cell)) / 1000 : Number(cell),
    );
    const draw = () =>
      new UPlot(
        { ...size(), ...optionsOf(data, xName) },
        [x, ...data.series.map(({ values }) => values)],
        element,
      );
    let plot = draw();

    const resizing = new ResizeObserver(() => plot.setSize(size()));
    resizing.observe(element);
    // A canvas does not follow the theme's variables by itself.
    const theming = new MutationObserver(() => {
      plot.destroy();
      plot = draw();
    });
    theming.observe(document.documentElement, { attributeFilter: ['style'] });

    return () => {
      resizing.disconnect();
      theming.disconnect();
      plot.destroy();
    };
  }, [data, xName]);

  return (
    <div
      class="chart"
      dir="ltr"
      role="img"
      aria-label={t('widget.summary', { title, kind: data.kind, count: data.of })}
      ref={box}
    />
  );
}

function optionsOf(data: ChartData, xName: string): Omit<UPlot.Options, 'width' | 'height'> {
  const bars = data.kind === 'bar';
  const lines = { stroke: themed('editorRuler-foreground'), width: 0.5 };
  const axis = {
    stroke: themed('descriptionForeground'),
    font: `11px ${themed('font-family')}`,
    ticks: { show: false },
  };

  // Until the pointer is on the chart, the legend shows the last point.
  const shownAt = (index: number | null) => index ?? data.x.length - 1;
  const series = data.series.map(({ name, values }, index): UPlot.Series => {
    const { colour, hatching, dash } = lookOf(index);
    return {
      label: name || t('widget.count'),
      stroke: colour,
      value: (_plot, _value, _series, at) => formatCell(values[shownAt(at)]),
      ...(bars
        ? { fill: hatching, width: 0, paths: barPaths(index, data.series.length), points: { show: false } }
        : { dash, width: 1.5, spanGaps: true, points: { fill: colour } }),
    };
  });

  return {
    series: [
      { label: xName, value: (_plot, _value, _series, at) => formatCell(data.x[shownAt(at)], data.xType) },
      ...series,
    ],
    cursor: { y: false, drag: { x: false }, ...(bars && { points: { show: false } }) },
    legend: { markers: { width: 0, fill: () => 'none' } },
    hooks: {
      init: [
        ({ root }) => {
          const [, ...markers] = root.querySelectorAll('.u-marker');
          for (const [index, marker] of markers.entries()) marker.append(lookOf(index).swatch(data.kind));
        },
      ],
    },
    padding: [8, 24, 0, 0],
    scales: bars
      ? {
          x: { time: false, range: [-0.5, data.x.length - 0.5] },
          y: { range: (_plot, min, max) => UPlot.rangeNum(Math.min(min, 0), Math.max(max, 0), 0.1, true) },
        }
      : {
          x: {
            time: data.xType === 'date',
            range: (_plot, min, max) =>
              min === max
                ? [
                    min - (data.xType === 'date' ? DAY_SECONDS : 1),
                    max + (data.xType === 'date' ? DAY_SECONDS : 1),
                  ]
                : [min, max],
          },
        },
    axes: [
      {
        ...axis,
        size: 26,
        grid: { show: false },
        ...(bars
          ? categoryAxis(data)
          : data.xType === 'date'
            ? timeAxis(data)
            : { space: 80, values: (_plot, values) => values.map((value) => formatCell(value)) }),
      },
      {
        ...axis,
        grid: lines,
        size: (_plot, labels) =>
          16 + CHARACTER_WIDTH * Math.max(2, ...(labels ?? []).map(({ length }) => length)),
        values: (_plot, values) => values.map((value) => isolate(compact.format(value))),
      },
    ],
  };
}

/** The bars of several series stand side by side. */
function barPaths(index: number, count: number) {
  const width = 0.7 / count;
  return UPlot.paths.bars?.({
    disp: {
      x0: { unit: 1, values: (plot) => [...plot.data[0]].map((x) => x - 0.35 + index * width) },
      size: { unit: 1, values: () => [width] },
    },
  });
}

function categoryAxis({ x, xType }: ChartData): UPlot.Axis {
  const labels = x.map((cell) => formatCell(cell, xType));
  const wanted = Math.min(Math.max(...labels.map(({ length }) => length)), xType === 'text' ? 6 : 24) + 1;
  return {
    splits: () => [...labels.keys()],
    values(plot) {
      const room = plot.bbox.width / devicePixelRatio / CHARACTER_WIDTH / labels.length;
      const step = Math.ceil(wanted / room);
      const length = Math.floor(room * step);
      return labels.map((label, index) =>
        index % step > 0 ? '' : isolate(label.length > length ? `${label.slice(0, length - 1)}…` : label),
      );
    },
  };
}

function timeAxis({ x }: ChartData): UPlot.Axis {
  const hasTimes = x.some((cell) => String(cell).includes('T'));
  const days = [1, 2, 3, 7, 14, 30, 90, 180, 365, 730, 1825, 3650, 18_250, 36_500].map(
    (count) => count * DAY_SECONDS,
  );
  return {
    space: 80,
    ...(!hasTimes && { incrs: days }),
    values(_plot, times, _axis, _space, step) {
      const time = { hour: 'numeric', minute: '2-digit', second: step < 60 ? '2-digit' : undefined } as const;
      const date =
        step < 28 * DAY_SECONDS
          ? ({ month: 'short', day: 'numeric' } as const)
          : ({ month: 'short', year: 'numeric' } as const);
      const { format } = new Intl.DateTimeFormat(
        start.language,
        step >= DAY_SECONDS ? date : step >= 6 * 3600 ? { weekday: 'short', hour: 'numeric' } : time,
      );
      return times.map((seconds) => isolate(format(seconds * 1000)));
    },
  };
}
