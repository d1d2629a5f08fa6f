// Finds the places where text reaches a user, and follows each back to the strings that it can be.
import ts from 'typescript';

/** Where anything is a label, one word is a bypass. Elsewhere one word may be a state or an id. */
const WORD = /\p{L}{2}/u;
const PROSE = /\p{L}{2},? \p{L}+/u;
/** A codicon, an entity, the product's name, or a key on its way to the catalogue. */
const NOT_WORDING = /\$\([^)]*\)|&\w+;|\bMuster\b|^[a-z]\w*\.\w+$/g;

const LABEL_ATTRIBUTES =
  /^(label|title|placeholder|alt|aria-(label|placeholder|valuetext|(role)?description))$/;
const CODE_ATTRIBUTES = /^(class|className|style|d|rel|sandbox|transform|viewBox|aria-.*|data-.*)$/;
const EDITOR_CALLS = /^(show(Information|Warning|Error)Message|showQuickPick|setStatusBarMessage)$/;
const EDITOR_CLASSES = /^(MarkdownString|TreeItem)$/;
const EDITOR_FIELDS =
  /^(title|label|place[hH]older|prompt|detail|description|tooltip|text|message|name|(open|save)Label|validationMessage|validateInput)$/;
const REASON_FIELDS = /^(error|reason|problem|failure)$/;
const PASSES_TEXT_ON = /^(trim\w*|slice|join|concat|replace\w*|filter|toWellFormed)$/;
const OPERATORS = ['+', '??', '||'];

const nameOf = (node) => (ts.isPropertyAccessExpression(node) ? node.name : node).getText();
const isTranslation = (node) => /(^|\.)t(\.\w+)?$/.test(node.expression.getText());
const isAssignment = (node) => ts.isBinaryExpression(node) && node.operatorToken.getText() === '=';

/** The field that a node gives a value, in an object or by assignment. */
function fieldSetBy(node) {
  if (ts.isPropertyAssignment(node)) return [node.name.getText(), node.initializer];
  if (ts.isShorthandPropertyAssignment(node) || ts.isMethodDeclaration(node))
    return [node.name.getText(), node];
  if (isAssignment(node) && ts.isPropertyAccessExpression(node.left)) return [nameOf(node.left), node.right];
  return [''];
}

const valuesOf = (params) =>
  params && ts.isObjectLiteralExpression(params) ? params.properties.map((each) => fieldSetBy(each)[1]) : [];

/** What a node shows to a user, and how much of a string there counts as wording. */
function shownBy(node, path) {
  const inEditor = path.startsWith('src/extension/');

  if (ts.isJsxText(node)) return [WORD, node];
  if (ts.isJsxExpression(node) && !ts.isJsxAttribute(node.parent)) return [WORD, node.expression];
  if (ts.isJsxAttribute(node)) {
    const name = node.name.getText();
    if (LABEL_ATTRIBUTES.test(name)) return [WORD, node.initializer];
    return CODE_ATTRIBUTES.test(name) ? [] : [PROSE, node.initializer];
  }

  if (ts.isCallExpression(node) || ts.isNewExpression(node)) {
    const [name, args = []] = [nameOf(node.expression), node.arguments];
    if (EDITOR_CALLS.test(name) || (inEditor && EDITOR_CLASSES.test(name))) return [WORD, ...args];
    if (name === 'MusterError') return [PROSE, ...valuesOf(args[2])];
    if (isTranslation(node)) return [PROSE, ...valuesOf(args[1])];
    if (/^(Type|Range|Syntax)?Error$/.test(name)) return [WORD, args[0]];
    // A schema's own message. What it describes is for agents.
    if (path.startsWith('src/protocol/') && !/^(describe|meta)$/.test(name)) return [PROSE, ...args];
  }

  const [field, value] = fieldSetBy(node);
  if ((inEditor && EDITOR_FIELDS.test(field)) || /^(textContent|innerText|ariaLabel)$/.test(field))
    return [WORD, value];
  if (path.startsWith('src/webview/') && LABEL_ATTRIBUTES.test(field)) return [WORD, value];
  if (path.startsWith('src/protocol/') && field === 'message') return [PROSE, value];
  return REASON_FIELDS.test(field) ? [PROSE, value] : [];
}

function returnsOf(callable) {
  if (!callable.body || !ts.isBlock(callable.body)) return [callable.body];
  const found = [];
  const visit = (node) => {
    if (ts.isReturnStatement(node)) found.push(node.expression);
    else if (!ts.isFunctionLike(node)) ts.forEachChild(node, visit);
  };
  visit(callable.body);
  return found;
}

/** Every string that reaches a user without the catalogue, as `{ path, line, text }`. */
export function findBypasses({ nodes, checker, pathOf }) {
  const own = new Set(nodes);

  function declarationOf(node) {
    const symbol = ts.isShorthandPropertyAssignment(node)
      ? checker.getShorthandAssignmentValueSymbol(node)
      : checker.getSymbolAtLocation(node);
    const declared = (symbol?.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol)
      ?.valueDeclaration;
    return own.has(declared) ? declared : undefined;
  }

  function calleeOf({ expression }) {
    const declared = ts.isIdentifier(expression) ? declarationOf(expression) : undefined;
    return [declared, declared?.initializer].find((node) => node && ts.isFunctionLike(node));
  }

  const calls = nodes.filter(ts.isCallExpression).map((call) => [calleeOf(call), call]);
  const argumentsFor = (parameter) =>
    calls
      .filter(([callee]) => callee === parameter.parent)
      .map(([, call]) => call.arguments[parameter.parent.parameters.indexOf(parameter)]);

  /** One step back, to where a value comes from. */
  function originsOf(node) {
    if (ts.isTemplateExpression(node)) {
      const namesIcon = (index) => (node.templateSpans[index - 1]?.literal ?? node.head).text.endsWith('$(');
      return node.templateSpans.filter((_, index) => !namesIcon(index)).map(({ expression }) => expression);
    }
    if (ts.isConditionalExpression(node)) return [node.whenTrue, node.whenFalse];
    if (ts.isArrayLiteralExpression(node)) return node.elements;
    if (ts.isFunctionLike(node)) return returnsOf(node);
    if (ts.isVariableDeclaration(node) || ts.isPropertyAssignment(node)) return [node.initializer];
    if (ts.isParameter(node)) return [node.initializer, ...argumentsFor(node)];
    if (
      ts.isIdentifier(node) ||
      ts.isShorthandPropertyAssignment(node) ||
      ts.isPropertyAccessExpression(node)
    )
      return [declarationOf(node)];
    if (ts.isElementAccessExpression(node)) {
      const table = checker.getTypeAtLocation(node.expression).getProperties();
      return table.map(({ valueDeclaration }) => valueDeclaration).filter((each) => own.has(each));
    }
    if (ts.isBinaryExpression(node)) {
      const operator = node.operatorToken.getText();
      return OPERATORS.includes(operator) ? [node.left, node.right] : operator === '&&' ? [node.right] : [];
    }
    if (ts.isCallExpression(node)) {
      if (isTranslation(node)) return [];
      const isMethod = ts.isPropertyAccessExpression(node.expression);
      if (isMethod && PASSES_TEXT_ON.test(nameOf(node.expression))) return [node.expression.expression];
      return nameOf(node.expression) === 'map' ? node.arguments : [calleeOf(node)];
    }
    const wraps = [ts.isParenthesizedExpression, ts.isAsExpression, ts.isJsxExpression, ts.isSpreadElement];
    return wraps.some((is) => is(node)) ? [node.expression] : [];
  }

  const found = new Map();
  const seen = new Map([WORD, PROSE].map((wording) => [wording, new Set()]));

  function follow(node, wording) {
    if (!node || seen.get(wording).has(node)) return;
    seen.get(wording).add(node);

    const text = textOf(node);
    if (wording.test(text.replace(NOT_WORDING, ''))) {
      const { line } = node.getSourceFile().getLineAndCharacterOfPosition(node.getStart());
      found.set(node, { path: pathOf(node), line: line + 1, text: text.trim() });
    }
    for (const origin of originsOf(node)) follow(origin, wording);
  }

  for (const node of nodes) {
    const [wording, ...shown] = shownBy(node, pathOf(node));
    for (const each of shown) follow(each, wording);
  }
  return [...found.values()];
}

function textOf(node) {
  if (ts.isStringLiteralLike(node) || ts.isJsxText(node)) return node.text;
  if (!ts.isTemplateExpression(node)) return '';
  return [node.head, ...node.templateSpans.map(({ literal }) => literal)].map(({ text }) => text).join('…');
}
