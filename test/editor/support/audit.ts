import axe from 'axe-core';

/** What axe-core finds in a webview, with all its default rules. */
export async function violationsIn(frame) {
  const body = frame.locator('body');
  if (!(await body.evaluate(() => 'axe' in window))) await body.evaluate(new Function(axe.source));
  const { violations } = await body.evaluate(() =>
    window.axe.run({ resultTypes: ['violations'], preload: false }),
  );
  return violations.flatMap(({ id, nodes }) =>
    nodes.map(({ target, failureSummary }) => `${id} at ${target}: ${failureSummary.split('\n')[1].trim()}`),
  );
}

/** What is cut off, spills out of its box, or scrolls sideways without being a table or the graph. */
export const clippedIn = (frame) =>
  frame.locator('body').evaluate((body) => {
    const ruler = document.createElement('canvas').getContext('2d');
    const found = [];
    const elements = [...body.children];

    for (const element of elements) {
      const style = getComputedStyle(element);
      if (!element.checkVisibility() || style.clipPath !== 'none' || style.inlineSize === '0px') continue;
      if (element.matches('svg, .codicon')) continue;
      const { left, right } = element.getBoundingClientRect();
      const { scrollWidth, clientWidth, scrollHeight, clientHeight, placeholder, value } = element;

      // Only the user's own text has a direction of its own, and a tooltip or a click must give all of it.
      const shortened = style.textOverflow === 'ellipsis' || style.webkitLineClamp !== 'none';
      const mayShorten =
        shortened && element.matches('[dir], bdi') && element.closest('[title], button, .card');
      const mayScroll = element.matches('.cells, .picture, .markdown table, input, textarea');
      ruler.font = style.font;
      const hint = element.matches('input') && !value ? placeholder : element.selectedOptions?.[0]?.text;
      const room = clientWidth - Number.parseFloat(style.paddingLeft) - Number.parseFloat(style.paddingRight);

      const overflows =
        (style.display !== 'inline' && scrollWidth > clientWidth + 1) ||
        (style.overflowY === 'hidden' && scrollHeight > clientHeight + 1);
      if (
        left < -1 ||
        right > innerWidth + 1 ||
        (overflows && !mayShorten && !mayScroll) ||
        (hint && ruler.measureText(hint).width > room)
      )
        found.push(`${element.localName}.${element.className}: ${hint || element.textContent.slice(0, 50)}`);
      if (!mayShorten && !mayScroll)
        elements.push(...element.children, ...(element.shadowRoot?.children ?? []));
    }
    return found;
  });
