export const LANGUAGES = ['en', 'zh-CN', 'zh-TW', 'ja', 'ko', 'es', 'ar'] as const;
export type Language = (typeof LANGUAGES)[number];

/** The nearest of Muster's languages to a tag such as `es-419`, `zh-tw` or `zh-Hant-HK`. */
export function nearestLanguage(tag: string): Language {
  const [language = '', ...rest] = tag.toLowerCase().split(/[-_]/);
  if (language !== 'zh') return LANGUAGES.find((known) => known === language) ?? 'en';
  return rest[0] && ['hant', 'tw', 'hk', 'mo'].includes(rest[0]) ? 'zh-TW' : 'zh-CN';
}

export const directionOf = (language: string) => (language === 'ar' ? 'rtl' : 'ltr');
