package alike

// macros give the spellings of one value a single form. They are temporary, so they leave the caller's database as it is.
//
// alike_letters makes Müller, Mueller and MULLER equal. It and alike_compact run on every row, so they use no regular expression.
// alike_name drops legal forms and the word "and". alike_text keeps what stands between digits, since 1.5 is not 15.
// alike_similar asks for equal digits, because "Store 12" and "Store 13" differ in nothing else.
// alike_is_real refuses what people type where they have no number: too short, without a digit or an @, or 000000 and 123456.
const macros = `
CREATE OR REPLACE TEMP MACRO alike_letters(text) AS replace(replace(replace(strip_accents(
	replace(replace(replace(replace(replace(lower(text), 'ß', 'ss'), 'æ', 'a'), 'œ', 'o'), 'ø', 'o'), 'ł', 'l')), 'ae', 'a'), 'oe', 'o'), 'ue', 'u');
CREATE OR REPLACE TEMP MACRO alike_compact(text) AS replace(replace(replace(replace(replace(text, ' ', ''), '.', ''), '-', ''), ',', ''), '/', '');
CREATE OR REPLACE TEMP MACRO alike_words(text) AS list_filter(regexp_split_to_array(replace(alike_letters(text), '.', ''), '[^\pL\pN]+'), lambda word: word NOT IN (
	'', 'und', 'and', 'et', 'u', 'the', 'gmbh', 'mbh', 'ag', 'kg', 'kgaa', 'ohg', 'gbr', 'ug', 'ek', 'ev', 'se', 'co', 'company', 'corp', 'corporation', 'inc',
	'incorporated', 'llc', 'llp', 'ltd', 'limited', 'plc', 'pty', 'sa', 'sarl', 'sas', 'spa', 'srl', 'sl', 'bv', 'nv', 'ab', 'as', 'oy', 'kk'));
CREATE OR REPLACE TEMP MACRO alike_name(text) AS array_to_string(alike_words(text), '');
CREATE OR REPLACE TEMP MACRO alike_text(text) AS regexp_replace(regexp_replace(alike_letters(text), '(\d)[.,]+(\d)', '\1_\2', 'g'), '[^\pL\pN_/+<>%]+', '', 'g');
CREATE OR REPLACE TEMP MACRO alike_street(text) AS replace(replace(replace(replace(alike_compact(alike_letters(text)), 'strasse', 'str'), 'street', 'st'), 'road', 'rd'), 'avenu', 'ave');
CREATE OR REPLACE TEMP MACRO alike_number(text) AS CASE WHEN contains(text, '@') THEN upper(trim(text)) ELSE ltrim(upper(alike_compact(text)), '0') END;
CREATE OR REPLACE TEMP MACRO alike_digits(text) AS regexp_replace(text, '\D+', '', 'g');
CREATE OR REPLACE TEMP MACRO alike_is_real(number) AS contains(number, '@') OR
	(length(number) >= 5 AND replace(alike_digits(number), left(alike_digits(number), 1), '') <> '' AND NOT contains('01234567890', alike_digits(number)));
CREATE OR REPLACE TEMP MACRO alike_similar(a, b) AS len(a) > 0 AND len(b) > 0 AND alike_digits(array_to_string(a, '')) = alike_digits(array_to_string(b, '')) AND (
	list_has_all(a, b) OR list_has_all(b, a) OR
	damerau_levenshtein(array_to_string(a, ''), array_to_string(b, '')) * 5 <= length(array_to_string(a, '')))`
