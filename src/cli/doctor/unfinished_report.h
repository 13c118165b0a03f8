/* The report that doctor leaves if the job ends early. A crash, MPI_Abort or the launcher may end
 * rank 0 at any moment, so a second process holds the text, and prints it when this one is gone. */
#pragma once

typedef enum report_form { AS_TEXT, AS_JSON, FORM_COUNT } report_form;

/* Starts that process. It prints one form, and writes the JSON to a file too unless the path is
 * NULL. Call it before the GPU runtime and MPI start, which do not like a fork. */
void unfinished_report_begin(report_form on_stdout, const char *json_path);

/* The text is a short head, which changes often, and then a body. Both do nothing unless the report
 * was begun. */
void unfinished_report_set_head(report_form form, const char *text);
void unfinished_report_set_body(report_form form, const char *text);

/* The job will print its own report after all. */
void unfinished_report_cancel(void);
