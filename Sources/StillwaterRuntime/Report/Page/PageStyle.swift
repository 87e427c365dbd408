package var pageStyle: Markup {
  """
  :root { color-scheme: light dark; --page: #fff; --ink: #1c2128; --dim: #59636e; --line: #d1d9e0;
    --card: #f6f8fa; --arrow: #0b62c4; --forced: #9a5b00; --forcedCard: #fff4d6; --bad: #c4242f;
    --badCard: #ffeceb; --gutter: 5.5rem }
  @media (prefers-color-scheme: dark) {
    :root { --page: #0f1318; --ink: #e6edf3; --dim: #9aa5b1; --line: #39424c; --card: #1a2028;
      --arrow: #6cb2ff; --forced: #f0b849; --forcedCard: #352a10; --bad: #ff8a84; --badCard: #3a1a1c }
  }
  * { box-sizing: border-box }
  body { margin: 0; background: var(--page); color: var(--ink); font: 14px/1.4 system-ui, sans-serif }
  header { position: sticky; left: 0; max-width: 62rem; padding: 1.2rem 1.5rem .6rem }
  h1 { margin: .1rem 0 .6rem; font-size: 1.25rem; overflow-wrap: anywhere }
  p { margin: .35rem 0; color: var(--dim); overflow-wrap: anywhere }
  pre { margin: .5rem 0; overflow-x: auto; font: 13px/1.3 ui-monospace, monospace }
  .lead { color: var(--ink); font-size: 1.05rem }
  small { color: var(--dim) }
  code { font: 12px/1.4 ui-monospace, monospace }
  main { min-width: calc(var(--gutter) + var(--columns) * 13rem); margin-bottom: 2rem;
    max-width: calc(var(--gutter) + var(--columns) * 28rem);
    background: linear-gradient(to right, transparent calc(50% - 1px), var(--line) 0 calc(50% + 1px),
      transparent 0) 0 0 / calc(100% / var(--columns)) content-box; padding-left: var(--gutter) }
  .row { display: grid; grid-template-columns: var(--gutter) repeat(var(--columns), minmax(0, 1fr));
    margin-left: calc(-1 * var(--gutter)); padding: 2px 0; scroll-margin-top: 4rem }
  .row > i { grid-area: 1 / 1; padding: .3rem 0 0 1.5rem; color: var(--dim); font-style: normal }
  i b { padding: 0 .35rem; border-radius: 1rem; background: var(--forced); color: var(--page) }
  time { display: block; color: var(--ink); font-size: 12px; font-weight: 600 }
  .names { position: sticky; top: 0; z-index: 1; margin-bottom: .4rem; background: var(--page);
    border-bottom: 1px solid var(--line) }
  .names b { padding: .3rem; text-align: center; overflow-wrap: anywhere }
  .names u { grid-row: 1; margin: .2rem .4rem 0; border-bottom: 3px solid var(--arrow); text-align: center;
    color: var(--arrow); font-weight: 700; text-decoration: none }
  .end { margin-top: .5rem; border-top: 1px solid var(--line) }
  .end > div, .card { grid-row: 1 }
  .card { margin: 0 .4rem; padding: .25rem .5rem; border: 1px solid var(--line); border-radius: 6px;
    background: var(--card); font-size: 13px; overflow-wrap: anywhere }
  .card > * { display: block }
  .card em { color: var(--dim); font-size: 12px }
  .card code { max-height: 5.6em; overflow: auto }
  mark { background: none; color: var(--forced); font-size: 12px; font-weight: 700 }
  .note { background: var(--page); border-style: dashed }
  .cut, .forced { border-color: var(--forced); background: var(--forcedCard) }
  .cut { border-style: dashed }
  .party { margin-top: .4rem; border-color: var(--bad); background: var(--badCard) }
  .race mark { color: var(--bad) }
  :target .card { outline: 2px solid var(--arrow) }
  a { color: var(--arrow) }
  .row a { position: relative; margin: 0 calc(50% / var(--span)) 5px; padding: 0 .8rem;
    border-bottom: 1.5px solid; font-size: 11px; text-decoration: none }
  .row a::after { content: ""; position: absolute; bottom: -5.5px; border: 5px solid transparent }
  .right { text-align: right }
  .row .right::after { right: -5px; border-left: 9px solid }
  .row .left::after { left: -5px; border-right: 9px solid }
  summary, .remark { margin: .3rem .4rem; padding: .2rem .6rem; border: 1px dotted var(--dim);
    border-radius: 6px; background: var(--page); color: var(--dim) }
  summary { cursor: pointer }
  details details > summary { margin-left: 2rem }
  """
}
