export const STYLES = `
:root {
  color-scheme: light dark;
  --page: light-dark(#f6f7f9, #18181b);
  --panel: light-dark(#fff, #222226);
  --line: light-dark(#dcdfe4, #3a3a41);
  --text: light-dark(#1c2128, #e8e8ec);
  --muted: light-dark(#59636e, #a3a3ad);
  --accent: light-dark(#1f5fc9, #7db1ff);
  --good: light-dark(#19733a, #62d487);
  --bad: light-dark(#c11f2f, #ff8d8d);
  --warn: light-dark(#8a5a00, #eebd55);
  --mono: ui-monospace, SFMono-Regular, Menlo, Consolas, 'DejaVu Sans Mono', monospace;
}
:root[data-theme='light'] { color-scheme: light; }
:root[data-theme='dark'] { color-scheme: dark; }
* { box-sizing: border-box; }
[hidden] { display: none !important; }
body { margin: 0; background: var(--page); color: var(--text); font: 15px/1.45 system-ui, sans-serif; }
a { color: var(--accent); text-decoration: none; }
a:hover { text-decoration: underline; }
small { color: var(--muted); font-size: 13px; }
h1 { margin: 0; font-size: 18px; overflow-wrap: anywhere; }
h1 span { color: var(--muted); font-weight: 400; }
h2 { margin: 22px 0 10px; font-size: 15px; }
code, pre { font: 13px/1.55 var(--mono); }
button, input, select { font: inherit; }
button, select, input:not([type='checkbox']) { padding: 4px 10px; border: 1px solid var(--line); border-radius: 6px; background: var(--panel); color: inherit; }
button, label, summary { cursor: pointer; }

#top { background: var(--panel); border-bottom: 1px solid var(--line); }
#top > div, #overview { max-width: 1320px; margin: auto; padding: 0 20px; }
#top > div { display: flex; flex-wrap: wrap; align-items: center; gap: 0 28px; }
nav a { display: inline-block; padding: 13px 12px 11px; border-bottom: 2px solid transparent; color: var(--muted); }
nav a[aria-current='true'] { border-color: var(--accent); color: var(--text); }
#source { min-height: 100vh; padding: 12px 20px; background: light-dark(#fff, #18181b); }

.panel, .finding, #totals > div { padding: 12px 14px; background: var(--panel); border: 1px solid var(--line); border-radius: 8px; }
#totals { display: grid; grid-template-columns: repeat(auto-fit, minmax(150px, 1fr)); gap: 12px; margin-top: 20px; }
#totals small { display: block; }
#totals strong { margin-right: 6px; font-size: 28px; line-height: 1.25; }
#totals span { display: inline-block; }
.up { color: var(--good); }
.down, .failure { color: var(--bad); }
.note { margin: 12px 0 0; overflow-wrap: anywhere; }
.failure { border-color: currentColor; font-weight: 600; }
#columns { display: grid; grid-template-columns: minmax(0, 1fr) 440px; gap: 0 24px; padding-bottom: 30px; }
@media (max-width: 1000px) { #columns { grid-template-columns: minmax(0, 1fr); } }

.badge { padding: 1px 7px; border-radius: 5px; background: color-mix(in srgb, currentColor 13%, transparent); font-size: 12px; }
.P0 { color: var(--bad); }
.P1 { color: var(--warn); }
.P2 { color: var(--muted); }
.new { color: var(--accent); }
.old { color: var(--warn); font-weight: 400; }
.finding[data-new] { border-left: 3px solid var(--accent); }
#wont-fix { margin-bottom: 14px; font-size: 14px; overflow-wrap: anywhere; }
#wont-fix ul { margin: 8px 0 0; padding: 0; list-style: none; line-height: 1.8; }
#editor { display: flex; flex-wrap: wrap; align-items: center; gap: 8px; color: var(--muted); font-size: 13px; }
#editor input { flex: 1; min-width: 200px; }
#filters { display: flex; flex-wrap: wrap; align-items: center; gap: 8px 16px; margin-bottom: 12px; font-size: 14px; }
#filters input[type='search'] { flex: 1; min-width: 130px; }
#findings ol { margin: 0; padding: 0; list-style: none; }
.finding { margin-bottom: 10px; overflow-wrap: anywhere; }
.finding header { display: flex; flex-wrap: wrap; align-items: baseline; gap: 2px 8px; font-size: 14px; }
.finding header span, .finding details, .reason { color: var(--muted); }
.finding header small { margin-left: auto; }
.finding p { margin: 6px 0; }
.finding p code, .replay { padding: 1px 4px; border-radius: 4px; background: color-mix(in srgb, var(--muted) 13%, transparent); }
.finding details, .reason { font-size: 13px; }
.finding ul { margin: 4px 0; padding-left: 20px; list-style: disc; }
.replay { display: inline-block; margin-top: 4px; color: var(--text); user-select: all; }
pre { margin: 8px 0; overflow: hidden; border-radius: 6px; white-space: pre-wrap; tab-size: 2; }
del, ins { display: block; padding: 1px 8px 1px 26px; background: color-mix(in srgb, var(--side) 10%, transparent); text-decoration: none; }
del { --side: var(--bad); --sign: '-'; }
ins { --side: var(--good); --sign: '+'; }
del::before, ins::before { content: var(--sign); display: inline-block; width: 18px; margin-left: -18px; color: var(--side); }
mark { border-radius: 3px; background: color-mix(in srgb, var(--side) 24%, transparent); color: inherit; }
.proposal { margin-top: 6px; font-size: 13px; overflow-wrap: anywhere; }
.proposal pre { padding: 6px 8px; background: var(--page); }
.proposal ul { margin: 4px 0; padding-left: 20px; }

table { width: 100%; border-collapse: collapse; font-size: 13px; font-variant-numeric: tabular-nums; }
th, td { padding: 4px 0 4px 12px; font-weight: 400; text-align: right; }
th:first-child { width: 100%; padding-left: 0; text-align: left; overflow-wrap: anywhere; }
thead th { color: var(--muted); }
.bar { display: block; width: 64px; height: 4px; margin-left: auto; border-radius: 2px; background: linear-gradient(to right, currentColor var(--share), var(--line) 0); }
.bar.score { color: var(--accent); }
.bar.coverage { color: var(--muted); }

svg { display: block; max-width: 560px; }
svg text { fill: var(--muted); font-size: 12px; }
.grid { stroke: var(--line); }
.threshold { stroke: var(--bad); stroke-dasharray: 4 4; }
polyline { fill: none; stroke: var(--accent); stroke-width: 2; }
circle { fill: var(--accent); }
`;
