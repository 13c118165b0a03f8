/* Stands in for Cray's GPU transport libraries, of which only the file name matters. */
const int sim_gtl_is_loaded = 1;
