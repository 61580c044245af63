/* Functions of Windows 10 that Wine 8 lacks. prefix.py exports them under their real names. */

#include <windows.h>

BOOLEAN NTAPI SystemFunction036(PVOID buffer, ULONG size); /* RtlGenRandom */

BOOL fill_randomly(PBYTE buffer, SIZE_T size) { return SystemFunction036(buffer, size); }

void *refuse_converter(const char *name, int *error) {
    *error = 16; /* U_UNSUPPORTED_ERROR */
    return NULL;
}

void *do_nothing(void) { return NULL; }
