/* Rules that every column table must keep, whichever collector it belongs to. */
#include "collector.h"
#include "render/catalog.h"
#include "test.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789_"

static struct catalog catalog;
static const struct family *end;

static const struct family *first_family(void)
{
	catalog_init(&catalog, true);
	ck_assert_uint_gt(catalog.count, 0);
	end = catalog.families + catalog.count;
	return catalog.families;
}

TEST(no_two_families_share_a_name)
{
	for (const struct family *family = first_family(); family < end; family++) {
		for (const struct family *other = catalog.families; other < family; other++)
			ck_assert_str_ne(family->name, other->name);
	}
}

TEST(names_follow_the_prometheus_conventions)
{
	for (const struct family *family = first_family(); family < end; family++) {
		if (family->table->metric_name)
			continue;
		ck_assert_msg(!family->name[strspn(family->name, NAME_CHARACTERS)], "%s",
			      family->name);
		ck_assert_msg(text_ends(family->name, "_total") == (family->type == METRIC_COUNTER),
			      "%s has the wrong type for its name", family->name);
	}
}

TEST(help_texts_need_no_escaping)
{
	for (const struct family *family = first_family(); family < end; family++) {
		ck_assert_msg(family->help && text_ends(family->help, ".") &&
				      !strpbrk(family->help, "\\\n"),
			      "%s", family->name);
	}
}

/* Fails unless the two have the same labels. */
static bool have_same_values(const struct family *family, const struct member *a,
			     const struct member *b)
{
	bool same = true;

	ck_assert_msg(a->n_labels == b->n_labels, "%s", family->name);
	for (size_t i = 0; i < a->n_labels; i++) {
		ck_assert_str_eq(a->labels[i].name, b->labels[i].name);
		if (!text_equal(a->labels[i].value, b->labels[i].value))
			same = false;
	}
	return same;
}

TEST(the_members_of_a_family_have_the_same_labels_with_different_values)
{
	for (const struct family *family = first_family(); family < end; family++) {
		for (size_t i = 1; i < family->n_members; i++) {
			for (size_t other = 0; other < i; other++)
				ck_assert_msg(!have_same_values(family, &family->members[other],
								&family->members[i]),
					      "%s", family->name);
		}
	}
}

/* Adds each label's name to a list with a space on either side of every name. */
static void add_label_names(struct buffer *seen, const struct family *family,
			    const struct label *label)
{
	for (; label && label->name; label++) {
		char word[64];

		TEXT_FORMAT(word, " %s ", label->name);
		ck_assert_msg(!strstr(buffer_string(seen), word), "%s repeats%s", family->name,
			      word);
		ck_assert_msg(label->kind != LABEL_FLAG, "%s has a flag for a label", family->name);
		buffer_puts(seen, word);
	}
}

TEST(labels_are_distinct)
{
	for (const struct family *family = first_family(); family < end; family++) {
		LOCAL_BUFFER(seen);

		/* Prometheus sets these two itself. */
		buffer_puts(&seen, " job instance ");
		for (size_t i = 0; i < family->members[0].n_labels; i++)
			buffer_printf(&seen, " %s ", family->members[0].labels[i].name);
		add_label_names(&seen, family, family->table->keys);
		add_label_names(&seen, family, family->labels);
	}
}

TEST(collectors_that_share_a_worker_are_all_on_timers_or_all_on_demand)
{
	for (size_t i = 0; i < n_collectors; i++) {
		for (size_t other = 0; other < i; other++) {
			if (text_equal(collectors[i]->worker, collectors[other]->worker))
				ck_assert_int_eq(!collectors[i]->interval,
						 !collectors[other]->interval);
		}
	}
}
