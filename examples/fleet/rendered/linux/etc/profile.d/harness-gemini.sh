export GOOGLE_GEMINI_BASE_URL=https://llm.example.com
