#pragma once

int exec_main(int argc, char **argv);
